CREATE TABLE regions (code STRING, label STRING, n INT);
CREATE TABLE dials (id BIGINT) PARTITIONED BY (tel STRING) LOCATION 'hdfs://nn/warehouse/dials';
CREATE TABLE staff (id BIGINT, tax_no STRING);
CREATE TABLE folded (name STRING COLLATE UTF8_LCASE, n INT);
CREATE TABLE wallets (card STRING, note STRING);
CREATE MATERIALIZED VIEW card_list AS SELECT number, length(pin) AS digits FROM cards;
CREATE MATERIALIZED VIEW turnover AS SELECT sum(total) AS total FROM orders;
