// Usage: node clickhouse.js QUERY. Runs it in ClickHouse, through its makers' package.
require("chdb").query(process.argv[2]);
