DELIMITER //
CREATE FUNCTION tel_of(who BIGINT) RETURNS TEXT RETURN (SELECT tel FROM users WHERE id = who)//
CREATE FUNCTION city_of(who BIGINT) RETURNS TEXT RETURN (SELECT city FROM users WHERE id = who)//
CREATE FUNCTION spent() RETURNS BIGINT RETURN (SELECT sum(total) FROM orders)//
CREATE FUNCTION kept(x TEXT) RETURNS INT BEGIN SET @kept = x; RETURN 1; END//
CREATE PROCEDURE jot(x TEXT) INSERT INTO tmp.jottings (x) VALUES (x)//
CREATE PROCEDURE wipe() UPDATE users SET tel = NULL//
CREATE PROCEDURE discard() DROP TABLE cards//
CREATE PROCEDURE peek() CHECKSUM TABLE users//
CREATE VIEW dialable AS SELECT id, tel_of(id) AS number FROM users//
CREATE FUNCTION spent_in(place TEXT) RETURNS BIGINT RETURN (SELECT sum(total) FROM orders WHERE region = place)//
CREATE FUNCTION spent_abroad(place TEXT) RETURNS BIGINT BEGIN
  SET place = 'US';
  RETURN (SELECT sum(total) FROM orders WHERE region = place);
END//
