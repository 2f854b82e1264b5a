# Add to .gitlab-ci.yml. It expects Bloodline as a submodule in tools/bloodline.
bloodline-gate:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - go install -C tools/bloodline ./cmd/bloodline
  script:
    # A merged-results pipeline runs on a merge with the target's tip, and only then is the first variable set.
    # The older diff base would blame the merge request for all that the target has gained since.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - >-
      bloodline -C warehouse gate --base "$base"
      --save "gitlab=$CI_PROJECT_DIR/code-quality.json" --save "markdown=$CI_PROJECT_DIR/gate.md"
  artifacts:
    when: always
    expose_as: Bloodline gate
    paths: [gate.md]
    reports:
      codequality: code-quality.json

# The widget shows what a merge request's report adds to its target branch's, and shows nothing if
# that has none. The gate reports only what is new, so the target's report is empty.
bloodline-gate-target:
  image: golang:1.26
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > code-quality.json
  artifacts:
    reports:
      codequality: code-quality.json
