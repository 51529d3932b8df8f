// Stands in for the package `bindings` in the bundle, which would search a dozen folders for SQLite's addon.
export = () => require("better-sqlite3/build/Release/better_sqlite3.node");
