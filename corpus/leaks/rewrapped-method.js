'use strict';
// A prototype method is wrapped again per request.
const { run, text, FIXED } = require('./lib/harness');
function Database() {}
Database.prototype.query = function (sql) { return sql.length; };
function instrument(span) {
  const originalQuery = Database.prototype.query;
  Database.prototype.query = function tracedQuery(sql) { span.count++; return originalQuery.call(this, sql); };
  return () => { if (FIXED) Database.prototype.query = originalQuery; };
}
const db = new Database();
run({ rounds: 700, round(i) { const end = instrument({ count: 0, baggage: text(900, i) }); db.query('select 1'); end(); } });
