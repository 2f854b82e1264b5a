INSERT OVERWRITE TABLE wallets SELECT number, 'new' FROM cards;
SELECT secret FROM raw.dump;
