CREATE TABLE logins (
  id INT, email VARCHAR(80), profile JSON,
  email_key VARCHAR(80) AS (reverse(email)) VIRTUAL,
  key_length INT AS (length(email_key)) STORED,
  kind VARCHAR(9) AS (profile->>'$.kind'),
  dialled VARCHAR(20) AS (profile->>'$.phone')
);
CREATE TABLE tenants (name VARCHAR(9), n INT) DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;
