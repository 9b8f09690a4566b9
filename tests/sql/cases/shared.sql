SELECT 7 // 2, -7 // 2, 7.5 // 2, 7 / 2, 7 % 3, 7 // 0, -2 ^ 2, 1.50 * 2, 2 + 3 * 4
----
7 // 2	-7 // 2	7.5 // 2	7 / 2	7 % 3	7 // 0	-2 ^ 2	1.50 * 2	2 + 3 * 4
3	-3	3.75	3.5	1		4	3.00	14
====
SELECT round(2.5), round(-2.5), round(1234, -2), round(1.005::DOUBLE, 2), floor(-1.5), ceil(1.2), 2.5::DOUBLE::INT, 2.5::INT
----
round(2.5)	round(-2.5)	round(1234, -2)	round(1.005::DOUBLE, 2)	floor(-1.5)	ceil(1.2)	2.5::DOUBLE::INT	2.5::INT
3	-3	1200	1	-2	2	2	3
====
SELECT NULL AND false, NULL OR true, NULL = NULL, 1 IN (2, NULL), NULL IS NOT DISTINCT FROM NULL, NOT 1 > 2 AND 2 > 1
----
NULL AND false	NULL OR true	NULL = NULL	1 IN (2, NULL)	NULL IS NOT DISTINCT FROM NULL	NOT 1 > 2 AND 2 > 1
false	true			true	true
====
SELECT substring('héllo' FROM 2 FOR 3), trim(LEADING 'x' FROM 'xxax'), 'a%' LIKE 'a!%' ESCAPE '!', regexp_matches('AB', 'b', 'i'), md5('')
----
substring('héllo' FROM 2 FOR 3)	trim(LEADING 'x' FROM 'xxax')	'a%' LIKE 'a!%' ESCAPE '!'	regexp_matches('AB', 'b', 'i')	md5('')
éll	ax	true	true	d41d8cd98f00b204e9800998ecf8427e
====
SELECT DATE '2024-01-31' + INTERVAL 1 MONTH, DATE '2024-03-01' - DATE '2024-02-01', TIMESTAMP '2024-01-01 10:00' - INTERVAL '1 year 2 hours', TIME '23:00:00' + INTERVAL 2 HOUR
----
DATE '2024-01-31' + INTERVAL 1 MONTH	DATE '2024-03-01' - DATE '2024-02-01'	TIMESTAMP '2024-01-01 10:00' - INTERVAL '1 year 2 hours'	TIME '23:00:00' + INTERVAL 2 HOUR
2024-02-29 00:00:00	29	2023-01-01 08:00:00	01:00:00
====
SELECT TIMESTAMP '2024-10-27 02:30' AT TIME ZONE 'Europe/Berlin' AT TIME ZONE 'UTC', date_part('week', DATE '2021-01-03'), extract(epoch FROM INTERVAL 2 DAY)
----
TIMESTAMP '2024-10-27 02:30' AT TIME ZONE 'Europe/Berlin' AT TIME ZONE 'UTC'	date_part('week', DATE '2021-01-03')	extract(epoch FROM INTERVAL 2 DAY)
2024-10-27 01:30:00	53	172800
====
-- a comment
SELECT /* and another */ name, FROM 'staff.csv' WHERE name LIKE '%''%';
----
name
O'Hara
====
FROM 'staff.csv' SELECT * EXCLUDE (pay, seen, remote) WHERE id < 3
----
id	name	team	hired
1	Åsa	north	2019-03-31
2	Bo	north	2021-01-15
====
SELECT s.name, "team" FROM 'staff.csv' AS s WHERE s.pay > 50 AND remote ORDER BY 2 DESC, name
----
name	team
Chen	south
O'Hara	north
Åsa	north
====
SELECT id, pay * 12 AS yearly, yearly / 1000 AS thousands FROM 'staff.csv' WHERE yearly > 600 ORDER BY yearly
----
id	yearly	thousands
1	630	0.63
3	735	0.735
6	840	0.84
====
SELECT pay, count(*) FROM 'staff.csv' GROUP BY pay ORDER BY pay NULLS FIRST
----
pay	count(*)
	1
48	2
52.5	1
61.25	1
70	1
====
SELECT team, sum(pay) AS pay FROM 'staff.csv' GROUP BY ALL HAVING pay > 50 ORDER BY ALL DESC
----
team	pay
south	61.25
north	170.5
====
SELECT team, remote, grouping(team), grouping(remote), count(*) FROM 'staff.csv' GROUP BY ROLLUP (team, remote) ORDER BY ALL
----
team	remote	grouping(team)	grouping(remote)	count(*)
north	false	0	0	1
north	true	0	0	2
north		0	1	3
south	true	0	0	1
south		0	0	1
south		0	1	2
	false	0	0	1
		0	1	1
		1	1	6
====
SELECT team, count(*), sum(pay) FROM 'staff.csv' WHERE id < 0 GROUP BY ROLLUP (team)
----
team	count(*)	sum(pay)
	0	
====
SELECT count(*), count(pay), sum(pay), min(name), list(id), median(pay) FROM 'staff.csv' WHERE false
----
count(*)	count(pay)	sum(pay)	min(name)	list(id)	median(pay)
0	0				
====
SELECT mode(team), mode(hired), first(name), last(team), any_value(remote), arg_max(name, pay), string_agg(DISTINCT team, '+' ORDER BY team) FROM 'staff.csv'
----
mode(team)	mode(hired)	first(name)	last(team)	any_value(remote)	arg_max(name, pay)	string_agg(DISTINCT team, '+' ORDER BY team)
north	2021-01-15	Åsa	north	true	O'Hara	north+south
====
SELECT approx_count_distinct(team), count(DISTINCT pay), count(DISTINCT hired) FILTER (WHERE id > 1), sum(DISTINCT pay), sum(remote) FROM 'staff.csv'
----
approx_count_distinct(team)	count(DISTINCT pay)	count(DISTINCT hired) FILTER (WHERE id > 1)	sum(DISTINCT pay)	sum(remote)
2	4	4	231.75	3
====
SELECT quantile_cont(pay, [0.1, 0.5]), quantile_disc(name, 0.5), median(hired), stddev(pay), variance(id), corr(id, pay) FROM 'staff.csv'
----
quantile_cont(pay, [0.1, 0.5])	quantile_disc(name, 0.5)	median(hired)	stddev(pay)	variance(id)	corr(id, pay)
[48,52.5]	Díaz, Eva	2020-08-07 12:00:00	9.536770941990795	3.5	0.5195726129882933
====
SELECT DISTINCT ON (team) team, name FROM 'staff.csv' ORDER BY team, pay DESC
----
team	name
north	O'Hara
south	Chen
	Femi
====
SELECT id, seen - lag(seen) OVER w, count(*) OVER (w RANGE INTERVAL 2 HOUR PRECEDING) FROM 'staff.csv' WINDOW w AS (ORDER BY seen) ORDER BY id
----
id	seen - lag(seen) OVER w	count(*) OVER (w RANGE INTERVAL 2 HOUR PRECEDING)
1		1
2	00:20:00	2
3	01:25:30	3
4	1-14:14:29	1
5		1
6	00:00:01	2
====
SELECT team, name FROM 'staff.csv' QUALIFY rank() OVER (PARTITION BY team ORDER BY pay DESC) = 1 ORDER BY team
----
team	name
north	O'Hara
south	Chen
	Femi
====
SELECT team, sum(pay) / sum(sum(pay)) OVER () AS share FROM 'staff.csv' GROUP BY team ORDER BY share
----
team	share
	0.17158176943699732
south	0.21894548704200179
north	0.6094727435210009
====
WITH paid(who, amount) AS (SELECT name, pay FROM 'staff.csv'), high AS (FROM paid WHERE amount > 55) FROM high UNION ALL FROM paid WHERE amount < 50 ORDER BY who LIMIT 3 OFFSET 1
----
who	amount
Chen	61.25
Femi	48
O'Hara	70
====
SELECT id FROM 'staff.csv' EXCEPT VALUES (1), (2) INTERSECT VALUES (2), (3) ORDER BY 1
----
id
1
3
4
5
6
====
SELECT n, upper(word) FROM (VALUES (1, 'a'), (2.5, NULL)) AS v(n, word)
----
n	upper(word)
1.0	A
2.5	
====
(SELECT 1 AS n UNION SELECT 1.0 UNION SELECT NULL) ORDER BY n
----
n
1.0

====
SELECT unnest([1, 2, 3]) AS n, unnest(string_split('a b', ' ')) AS w
----
n	w
1	a
2	b
3	
====
SELECT id, TRY_CAST(name AS INTEGER), CASE WHEN name = '12' THEN name::INTEGER ELSE -1 END FROM 'staff.csv' WHERE name = '7' AND name::INT = 7 OR id = 1
----
id	TRY_CAST(name AS INTEGER)	CASE WHEN name = '12' THEN name::INTEGER ELSE -1 END
1		-1
====
SELECT year(hired), strftime(seen, '%a %-d %b'), date_diff('month', hired, seen), time_bucket(INTERVAL 15 MINUTE, seen) FROM 'staff.csv' WHERE hired BETWEEN '2020-01-01' AND '2021-12-31'
----
year(hired)	strftime(seen, '%a %-d %b')	date_diff('month', hired, seen)	time_bucket(INTERVAL 15 MINUTE, seen)
2021	Wed 1 May	40	2024-05-01 08:15:00
2020	Wed 1 May	51	2024-05-01 09:45:00
2021			
====
SELECT "user".name, max("user".age), sum(score) FROM 'events.jsonl' GROUP BY 1 ORDER BY 1
----
user.name	max("user".age)	sum(score)
ann	32	2.75
bob		
====
SELECT id, tags[1], len(tags), sizes[-1] + 1, "user"['name'] FROM 'events.jsonl'
----
id	tags[1]	len(tags)	sizes[-1] + 1	user.name
1	a	2	10	ann
2		0	101	bob
3	b	2		ann
====
SELECT id, unnest(tags) FROM 'events.jsonl'
----
id	unnest(tags)
1	a
1	b
3	b
3	
====
SELECT min(size), max(size), sum(size) FROM (SELECT unnest(sizes) AS size FROM 'events.jsonl')
----
min(size)	max(size)	sum(size)
9	100	119
====
SELECT DISTINCT filename FROM 'staff.csv'
----
filename
staff.csv
====
SELECT a, b, count(*) AS n FROM (SELECT team AS a, team AS b FROM 'staff.csv') GROUP BY ROLLUP (a, b) ORDER BY ALL
----
a	b	n
north	north	3
north		3
south	south	2
south		2
		1
		1
		6
====
SELECT team, remote, count(*) AS n FROM 'staff.csv' GROUP BY ROLLUP (team, remote), team ORDER BY ALL
----
team	remote	n
north	false	1
north	true	2
north		3
north		3
south	true	1
south		1
south		2
south		2
	false	1
		1
		1
====
FROM 'staff.csv' JOIN 'teams.csv' USING (team) SELECT name, team, floor ORDER BY name
----
name	team	floor
Bo	north	1
Chen	south	2
Díaz, Eva	south	2
O'Hara	north	1
Åsa	north	1
====
SELECT * FROM (SELECT id, team FROM 'staff.csv') s FULL JOIN 'teams.csv' USING (team) ORDER BY id, floor
----
id	team	floor	lead
1	north	1	6
2	north	1	6
3	south	2	3
4	south	2	3
5			
6	north	1	6
	west	1	
		9	5
====
SELECT teams.*, staff.name FROM 'staff.csv' RIGHT OUTER JOIN 'teams.csv' ON staff.id = teams.lead AND pay > 50 ORDER BY floor, lead
----
team	floor	lead	name
north	1	6	O'Hara
west	1		
south	2	3	Chen
	9	5	
====
SELECT * EXCLUDE (a.team, lead) FROM 'teams.csv' a LEFT JOIN (VALUES (1, 'low')) v(n, word) ON n = floor WHERE word IS NULL ORDER BY 1
----
floor	n	word
2		
9		
====
SELECT a.id, b.id AS other FROM 'staff.csv' a, 'staff.csv' b WHERE a.pay = b.pay AND a.id < b.id
----
id	other
2	5
====
SELECT a.id, count(b.id) AS richer FROM 'staff.csv' a LEFT JOIN 'staff.csv' b ON b.pay > a.pay GROUP BY a.id ORDER BY 1
----
id	richer
1	2
2	3
3	1
4	0
5	3
6	0
====
SELECT count(*) AS n, sum(floor) AS floors FROM 'staff.csv' CROSS JOIN 'teams.csv'
----
n	floors
24	78
====
SELECT id FROM 'staff.csv' s SEMI JOIN 'teams.csv' t ON s.team = t.team AND lead <> id ANTI JOIN (VALUES (1)) v(id) USING (id) ORDER BY id
----
id
2
4
====
SELECT t.team, n FROM 'teams.csv' t LEFT JOIN ('staff.csv' s JOIN (VALUES (3), (5)) v(n) ON n = id) ON s.team = t.team ORDER BY 1
----
team	n
north	
south	3
west	
	
====
SELECT id, id IN (SELECT lead FROM 'teams.csv') AS a, id NOT IN (SELECT floor FROM 'teams.csv') AS b, pay IN (SELECT floor FROM 'teams.csv' WHERE false) AS c, pay NOT IN (SELECT floor FROM 'teams.csv') AS d FROM 'staff.csv' ORDER BY id
----
id	a	b	c	d
1		false	false	true
2		false	false	true
3	true	true	false	true
4		true	false	
5	true	true	false	true
6	true	true	false	true
====
SELECT count(*) AS n FROM 'staff.csv' WHERE id NOT IN (SELECT lead FROM 'teams.csv')
----
n
0
====
SELECT id FROM 'staff.csv' s WHERE id NOT IN (SELECT lead FROM 'teams.csv' t WHERE t.floor = s.id) ORDER BY id
----
id
2
3
4
5
6
====
SELECT team, (SELECT count(*) FROM 'staff.csv' s WHERE s.team = t.team) AS n, (SELECT max(id) + count(*) FROM 'staff.csv' s WHERE s.team = t.team) AS m FROM 'teams.csv' t ORDER BY team
----
team	n	m
north	3	9
south	2	6
west	0	
	0	
====
SELECT team, (SELECT name FROM 'staff.csv' s WHERE s.team = t.team ORDER BY hired DESC LIMIT 1) AS newest FROM 'teams.csv' t ORDER BY team
----
team	newest
north	Bo
south	Díaz, Eva
west	
	
====
SELECT (SELECT id FROM 'staff.csv' WHERE id > 9) AS none, EXISTS (SELECT max(id) FROM 'staff.csv' WHERE id > 9) AS one, 'Bo' IN (SELECT name FROM 'staff.csv') AS bo, NULL IN (SELECT 1) AS unknown
----
none	one	bo	unknown
	true	true	
====
SELECT team, count(*) AS n FROM 'staff.csv' s GROUP BY team HAVING count(*) > (SELECT floor FROM 'teams.csv' t WHERE t.team = s.team)
----
team	n
north	3
====
SELECT team FROM 'teams.csv' t WHERE EXISTS (SELECT count(*) FROM 'staff.csv' s WHERE s.team = t.team HAVING count(*) = 0) ORDER BY floor
----
team
west

====
SELECT id FROM 'staff.csv' QUALIFY row_number() OVER (ORDER BY id DESC) IN (SELECT floor FROM 'teams.csv' UNION SELECT 4) ORDER BY id
----
id
3
5
6
====
WITH paid AS (SELECT team, sum(id) AS total FROM 'staff.csv' GROUP BY team) SELECT team FROM paid WHERE total = (SELECT max(total) FROM paid)
----
team
north
====
