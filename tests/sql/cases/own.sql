SELECT team, count(*), min(seen) FROM 'staff.csv' GROUP BY team
----
team	count(*)	min(seen)
north	3	2024-05-01 08:00:00
south	2	2024-05-01 09:45:30
	1	
====
SELECT name, pay, pay * 1 FROM 'staff.csv' ORDER BY hired DESC LIMIT 3
----
name	pay	pay * 1
Díaz, Eva		
Bo	48	48
Femi	48.00	48
====
SELECT User, round(sum(epoch(Elapsed) * AllocCPUS) / 3600, 2) AS core_hours, sum(Elapsed), max("End") FROM 'jobs.txt' WHERE JobID NOT LIKE '%.%' GROUP BY User
----
User	core_hours	sum(Elapsed)	max("End")
ann	104.01	1-02:00:36	2024-05-03 01:00:00
bob	8	00:30:00	
====
SELECT JobID, Elapsed / TRY_CAST(Timelimit AS INTERVAL) AS used FROM 'jobs.txt' WHERE Elapsed > INTERVAL 1 MINUTE
----
JobID	used
101	0.5416666666666666
101.batch	
102	0.5
====
SELECT zip, count(*), sum(price), sum(count), min(day) FROM 'odd.csv' GROUP BY zip
----
Zip	count(*)	sum(price)	sum(count)	min(day)
99	1	0.5		2024-06-01
01234	2	1235	7	2024-05-31
1234	1	7		2024-06-01
====
SELECT price, count(*), string_agg(chr) FROM 'odd.csv' GROUP BY price
----
Price	count(*)	string_agg(chr)
0.5	2	X,2
7	1	10
1234.5	1	1
====
SELECT chr, coalesce(count, 0), count // 2, day + 1, row_number() OVER (PARTITION BY chr) FROM 'odd.csv' ORDER BY chr DESC
----
Chr	coalesce(count, 0)	count // 2	day + 1	row_number() OVER (PARTITION BY chr)
10	0		2024-06-02	1
2	4	2	2024-06-14	1
1	3	1	2024-06-01	1
X	0		2024-06-02	1
====
SELECT chr FROM 'odd.csv' WHERE chr <> 'X' AND chr::INTEGER > 1
----
Chr
2
10
====
SELECT * FROM read('odd.csv', separator = ';', type = 'Price=text') LIMIT 1
----
Zip	Chr	Price	Day	Count
01234	1	1.234,50	31.05.2024	3
====
SELECT "2", "3" FROM read('staff.csv', header = false) LIMIT 2
----
column2	column3
name	team
Åsa	north
====
SELECT 0.1 + 0.2, sum(x), 9223372036854775807::HUGEINT + 1 FROM (VALUES (1e100), (1e0), (-1e100)) AS v(x)
----
0.1 + 0.2	sum(x)	9223372036854775807::HUGEINT + 1
0.3	1	9223372036854775808
====
SELECT words('It''s 3.5 o''clock, Zoë!'), stem('running'), stem('Häuser', 'german')
----
words('It''s 3.5 o''clock, Zoë!')	stem('running')	stem('Häuser', 'german')
["It's","3.5","o'clock","Zoë"]	run	Haus
====
SELECT TIMESTAMPTZ '2024-05-01 01:00:00+02:00', INTERVAL 36 HOUR, 5e0::VARCHAR, 'nan'::DOUBLE, 1 / 0
----
TIMESTAMPTZ '2024-05-01 01:00:00+02:00'	INTERVAL 36 HOUR	5e0::VARCHAR	'nan'::DOUBLE	1 / 0
2024-04-30T23:00:00Z	1-12:00:00	5	nan	inf
====
SELECT id FROM 'staff.csv' WHERE random(7) < 0.5
----
id
2
6
====
SELECT id, length(text) FROM 'inputs/articles.wex' LIMIT 2
----
id	length(text)
Harbour	78
Sea	68
====
SELECT stem(word) AS term, count(*) AS n FROM (SELECT unnest(words(lower(text))) AS word FROM 'inputs/harbour.txt') GROUP BY term ORDER BY n DESC LIMIT 3
----
term	n
the	30
and	6
boat	6
====
SELECT host, bytes, referer IS NULL, time FROM 'inputs/access.log' WHERE path <> '/tides'
----
host	bytes	referer IS NULL	time
192.0.2.8	0	true	29/May/2006:16:10:02 +0200
192.0.2.7	0	true	29/May/2006:14:58:40 +0000
====
SELECT n, count(*) OVER (ORDER BY n RANGE BETWEEN 1 FOLLOWING AND 1 FOLLOWING) FROM (VALUES (1), (2), (2), (NULL), (NULL)) AS v(n)
----
n	count(*) OVER (ORDER BY n RANGE BETWEEN 1 FOLLOWING AND 1 FOLLOWING)
1	2
2	0
2	0
	2
	2
====
SELECT TRY_CAST(9.50 AS DECIMAL(2, 1)), round(9223372036854775807::HUGEINT, -1)
----
TRY_CAST(9.50 AS DECIMAL(2, 1))	round(9223372036854775807::HUGEINT, -1)
9.5	9223372036854775810
====
SELECT f, count(*) OVER (ORDER BY f RANGE BETWEEN 0.5 FOLLOWING AND 2 FOLLOWING) FROM (VALUES (1e0), ('inf'::DOUBLE), ('inf'::DOUBLE)) AS v(f)
----
f	count(*) OVER (ORDER BY f RANGE BETWEEN 0.5 FOLLOWING AND 2 FOLLOWING)
1	0
inf	2
inf	2
====
SELECT max(seen) - min(seen) > INTERVAL 1 HOUR AS long, epoch(sum(seen - hired)) AS total, count(*) AS n FROM 'nobody.csv'
----
long	total	n
		0
====
SELECT id, ended + INTERVAL 1 MONTH AS later, coalesce(ended, '5') + 1 AS six, count(*) OVER (ORDER BY ended RANGE INTERVAL 1 HOUR PRECEDING) AS near FROM 'running.csv'
----
id	later	six	near
1		6	2
2		6	2
====
SELECT count(*) FILTER (WHERE gap IS NULL OR gap > INTERVAL 30 MINUTE) AS visits FROM (SELECT ended - lag(ended) OVER (ORDER BY id) AS gap FROM 'running.csv')
----
visits
2
====
SELECT sum(ended) AS total FROM (SELECT ended FROM 'running.csv' UNION ALL SELECT id FROM 'running.csv')
----
total
3
====
SELECT quantile_cont(seen - hired, 0.9) > INTERVAL 1 HOUR AS long, first(seen) - INTERVAL 1 DAY AS eve, quantile_disc(pay, [0.1, 0.9])[1] AS low FROM 'nobody.csv'
----
long	eve	low
		
====
SELECT t.team, id FROM 'teams.csv' t JOIN 'staff.csv' s USING (team)
----
team	id
south	3
south	4
north	1
north	2
north	6
====
SELECT t.team, s.id FROM (FROM 'teams.csv' WHERE floor = 1) t, 'staff.csv' s, 'staff.csv' u WHERE s.team = t.team AND u.id = t.lead LIMIT 2 OFFSET 1
----
team	id
north	2
north	6
====
SELECT id, floor FROM 'staff.csv' FULL JOIN 'teams.csv' ON id = lead
----
id	floor
1	
2	
3	2
4	
5	9
6	1
	1
====
SELECT id, floor FROM 'staff.csv' RIGHT JOIN 'teams.csv' ON id = lead
----
id	floor
3	2
5	9
6	1
	1
====
SELECT first(id) AS a, list(floor) AS b FROM 'teams.csv' JOIN 'staff.csv' USING (team)
----
a	b
3	[2,2,1,1,1]
====
SELECT a.Zip, b.Chr, a.Price FROM 'odd.csv' a JOIN 'odd.csv' b USING (Chr) JOIN (VALUES (1234), (99)) v(zip) ON v.zip = a.Zip
----
Zip	Chr	Price
01234	1	1234.50
99	X	0.5
01234	2	0.50
1234	10	7
====
SELECT count(*) AS n, count(e.id) AS found FROM 'staff.csv' s LEFT JOIN 'nobody.csv' e USING (hired) WHERE s.id NOT IN (SELECT id FROM 'nobody.csv')
----
n	found
6	0
====
