dialect: spark
database: app
overrides:
  - {files: "shop*.sql", dialect: mysql}
tags:
  pii.phone:
    columns: [app.users.tel, "app.events.body:$.user.phone", "app.profiles.contact:$.phone"]
masks:
  - {tag: pii.phone, method: redact, except: [dpo]}
  - {column: app.cards.number, method: show_last_4}
  - {column: app.cards.holder, method: hash}
  - {column: app.cards.holder, method: show_first_4}
  - {column: app.cards.pin, method: show_first_4}
  - {column: app.cards.pin, method: show_last_4}
  - {column: app.card_view.number, method: nullify}
  - {column: app.places.city, method: redact}
  - {column: app.visits.tel, method: redact}
  - {column: "app.visits.extras:$.phone", method: redact}
  - {column: "app.visits.legs:$[*].phone", method: redact}
  - {column: raw.dump.secret, method: redact}
  - {column: app.logins.email, method: show_first_4}
  - {column: "app.logins.profile:$.phone", method: redact}
  - {column: app.dials.tel, method: redact}
  - {column: app.staff.tax_no, method: custom, expression: "CAST(length({col}) AS {colType})"}
roles:
  clerk:
    denied_tags: [pii.phone]
    grants:
      - {table: "*.*"}
      - {table: "tmp.*", actions: [update, create]}
  unsure:
    denied_tags: [nowhere]
    grants: [{table: "*.*"}]
  north:
    grants:
      - {table: app.orders, rows: {region: [EU]}}
      - {table: app.regions, rows: {code: [EU]}}
      - {table: app.tenants, rows: {name: [abc]}}
      - {table: app.folded, rows: {name: [abc]}}
      - {table: app.users, columns: [id, city]}
      - {table: app.dials, columns: [id]}
      - {table: "tmp.*", actions: [read, write]}
  eu:
    grants:
      - {table: app.orders, columns: [id, region, total], rows: {region: [EU, UK]}}
      - {table: app.places}
      - {table: "tmp.*", actions: [read, write], except: [tmp.locked]}
  split:
    grants:
      - {table: app.orders, rows: {region: [EU]}, actions: [read, write]}
      - {table: app.orders, rows: {region: [UK], id: [1, 2]}}
  odd:
    grants:
      - {table: app.orders, rows: {region: ["it's", 'a\', "${x}"], id: [7]}}
      - {table: app.users, rows: {region: [EU]}}
