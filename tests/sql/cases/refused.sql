-- The caret must stand at each «, and the message must hold the comment. Without a «, it is a row's fault.
SELECT «nmae FROM 'staff.csv'  -- the nearest is "name"
SELECT «salary FROM 'staff.csv'  -- the table has "id", "name"
SELECT «lenght(name) FROM 'staff.csv'  -- the nearest is "length"
SELECT «lpad(name, 3) FROM 'staff.csv'  -- lpad(text, integer, text)
SELECT «name, count(*) FROM 'staff.csv' GROUP BY team  -- must be in GROUP BY
SELECT id FROM 'staff.csv' WHERE «sum(pay) > 1  -- cannot stand here
SELECT sum(«max(pay)) FROM 'staff.csv'  -- cannot stand here
SELECT «row_number() FROM 'staff.csv'  -- needs OVER
SELECT «median(pay) OVER () FROM 'staff.csv'  -- needs GROUP BY
SELECT sum(pay) OVER («GROUPS 1 PRECEDING) FROM 'staff.csv'  -- ROWS or a RANGE
SELECT sum(pay) OVER (RANGE «1 PRECEDING) FROM 'staff.csv'  -- one key in ORDER BY
SELECT sum(pay) OVER «w FROM 'staff.csv'  -- no window "w"
SELECT quantile_cont(pay, «1.5) FROM 'staff.csv'  -- from 0 to 1
SELECT id FROM 'staff.csv' WHERE name «~ 'a'  -- regexp_matches
SELECT «regexp_matches(name, '(') FROM 'staff.csv'  -- RE2 cannot read
SELECT «now()  -- depends on the clock
SELECT «random()  -- give it a seed
SELECT «$who  -- --param who=VALUE
SELECT «INTERVAL 1 MONTH  -- no fixed length
SELECT DATE '2024-01-01' «* 2  -- there is no date * integer
SELECT 1 «= DATE '2024-01-01'  -- can be compared with integer
SELECT «CASE WHEN true THEN 1 ELSE DATE '2024-01-01' END  -- no type in common
SELECT «date_trunc('fortnight', seen) FROM 'staff.csv'  -- none of second
SELECT seen «AT TIME ZONE 'Mars/Olympus' FROM 'staff.csv'  -- is not known
SELECT 1::«BLOB  -- a type is needed
SELECT «End FROM 'jobs.txt'  -- "double quotes"
SELECT id FROM 'staff.csv' ORDER BY «'name'  -- the same in every row
SELECT id FROM 'staff.csv' ORDER BY «2  -- from 1 to 1
SELECT id FROM 'staff.csv' LIMIT «-1  -- a whole number
SELECT 1 UNION «SELECT 1, 2  -- 2 columns
SELECT 1 EXCEPT «ALL SELECT 1  -- only UNION has ALL
FROM «staff.csv  -- single quotes
FROM «staff  -- --table NAME=PATH
FROM read('staff.csv', «seperator = ';')  -- the nearest is "separator"
WITH «RECURSIVE r AS (SELECT 1) FROM r  -- no WITH RECURSIVE
SELECT «TOP 3 id FROM 'staff.csv'  -- LIMIT
SELECT 1; «SELECT 2  -- one query
«DROP TABLE staff  -- a query starts with
SELECT «'open  -- not closed
SELECT name::INTEGER FROM 'staff.csv' WHERE id = 3  -- staff.csv:4: "Chen" is not a number
SELECT sum(chr) FROM 'odd.csv'  -- odd.csv:5: "X" is not a number
SELECT chr + 1 FROM (FROM 'odd.csv' ORDER BY day)  -- odd.csv:5: "X" is not a number
SELECT 9223372036854775807 + id::BIGINT FROM 'staff.csv'  -- staff.csv:2: 9223372036854775807 + 1 overflows
SELECT (pay * 2)::TINYINT FROM 'staff.csv'  -- staff.csv:7: 140 overflows
SELECT 99999999999999999999999999999999999999 + 1  -- 38 digits
SELECT ln(id - 1) FROM 'staff.csv'  -- staff.csv:2: 0 has no logarithm
SELECT count(scor) FROM 'events.jsonl'  -- the nearest is "score"
SELECT text::DATE FROM 'inputs/articles.wex'  -- in the document
FROM 'staff.csv' «NATURAL JOIN 'teams.csv'  -- USING or ON
FROM 'staff.csv' JOIN 'teams.csv' «WHERE true  -- CROSS JOIN gives all pairs
FROM 'staff.csv', «LATERAL (SELECT 1)  -- no LATERAL
SELECT «team FROM 'staff.csv', 'teams.csv'  -- several tables have a column "team"
SELECT «staff.id FROM 'staff.csv', 'staff.csv'  -- give each its own with AS
SELECT «flor FROM 'staff.csv', 'teams.csv'  -- floor
SELECT «floor FROM 'staff.csv' SEMI JOIN 'teams.csv' USING (team)  -- no column "floor"
FROM 'staff.csv' JOIN 'teams.csv' USING («floor)  -- no column "floor"
FROM 'staff.csv' a, 'teams.csv' b JOIN 'odd.csv' c ON «a.id = c.Count  -- no column
FROM (SELECT 1 AS a) JOIN (SELECT DATE '2024-05-01' AS b) ON a «= b  -- can be compared
FROM 'staff.csv' WHERE id > «ALL (SELECT 1)  -- no ANY or ALL
FROM 'staff.csv' WHERE id «IN (FROM 'teams.csv')  -- must have one column, and has 3
SELECT abs(«SELECT 1)  -- brackets of its own
SELECT (SELECT id FROM 'staff.csv')  -- stands for one value, and has several rows
SELECT (SELECT floor + «id FROM 'teams.csv') FROM 'staff.csv'  -- only in the WHERE of a subquery
SELECT (SELECT max(floor) FROM 'teams.csv' WHERE lead «< id) FROM 'staff.csv'  -- only equalities
SELECT (SELECT rank() OVER () FROM 'teams.csv' WHERE lead «= id) FROM 'staff.csv'  -- with a window function
FROM 'staff.csv' WHERE EXISTS (FROM 'teams.csv' WHERE EXISTS (FROM 'odd.csv' WHERE Count = «id))  -- just around it
SELECT (SELECT floor FROM 'teams.csv' WHERE lead = «id) FROM 'staff.csv' GROUP BY team  -- must be in GROUP BY
FROM 'staff.csv' LEFT JOIN 'teams.csv' ON id «IN (SELECT 1)  -- cannot have such a subquery
FROM 'staff.csv' LIMIT «(SELECT 1)  -- cannot stand here
