// Stands in for the package `bindings` in the bundle, which would search a dozen folders for SQLite's addon.
module.exports = () => require("better-sqlite3/build/Release/better_sqlite3.node");
