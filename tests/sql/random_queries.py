"""Seeded random tables, and queries over them whose rows SQL itself determines.

They stay clear of the differences that the manual lists. So a sum of floats is never compared or
grouped, and floats and times are not cast to text. They also avoid three faults of DuckDB 1.5, for
which own.sql has the right answers: round() wraps around at 64 bits, 9.50 does not fit its
DECIMAL(2, 1), and a RANGE misses earlier peers if its offset changes nothing, as 0 FOLLOWING does,
or any beside infinity.
"""
import datetime
import itertools
import math
import re
from decimal import Decimal

WORDS = ["", " ", "a", "A", "ab", "aB ", "b,a", "a,b,,c", "é", "Éa", "ß", "日本語", "it's", 'q"q',
         "a\tb", "a\nb", "%", "_a", "\\", "NA", "null", "=1+1", "/x/y?z", "😀a", "\x01", "zzz" * 9]
EXTREMES = [2**63 - 1, -2**63, 2**53 + 1, -2**31, 2**31, 10**18]
MOMENT = datetime.datetime(2024, 2, 28, 23, 30)
TYPES = {"id": "BIGINT", "k": "BIGINT", "n": "BIGINT", "big": "BIGINT", "d": "DECIMAL(12, 2)",
         "f": "DOUBLE", "s": "VARCHAR", "g": "VARCHAR", "b": "BOOLEAN", "day": "DATE",
         "at_": "TIMESTAMP"}
COLUMNS = {"integer": ["id", "k", "n", "k", "n", "n", "big"], "decimal": ["d"], "float": ["f"],
           "text": ["s", "g"], "boolean": ["b"], "date": ["day"], "time": ["at_"]}


def random_table(draw, rows):
    pick, between = draw.choice, draw.randint

    def row(number):
        seconds = pick([1, 60, 3600, 86400, 86400 * 400]) * between(-70, 70)
        later = datetime.timedelta(seconds=seconds, microseconds=pick([0, 0, 0, 250000, 1]))
        cells = [between(0, 3), between(-9, 20), pick([*EXTREMES, between(-99, 99)]),
                 Decimal(between(-30, 60) * pick([1, 25, 50])).scaleb(-2),
                 pick([math.nan, math.inf, -math.inf, -0.0]) if draw.random() < 0.08
                 else between(-20, 40) / 8,
                 pick(WORDS), pick(["red", "green", "Red"]), draw.random() < 0.5,
                 (MOMENT + later).date(), MOMENT + later]
        return [number, *(None if draw.random() < 0.12 else cell for cell in cells)]
    return [row(number) for number in draw.sample(range(rows), rows)]


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
LITERALS = {
    "integer": ["0", "1", "2", "3", "(-1)", "(-4)", "7", "100"],
    "small": ["0", "1", "2", "3", "5", "(-1)", "(-2)", "k", "n"],
    "decimal": ["0.5", "1.25", "(-2.50)", "10.0"],
    "float": ["1e0", "25e-2", "(-3e0)", "'nan'::DOUBLE", "'inf'::DOUBLE", "0e0"],
    "text": [quoted(word) for word in WORDS[:16] + ["red", ",", "e"]],
    "boolean": ["true", "false"],
    "date": ["DATE '2024-02-29'", "DATE '1969-12-31'", "'2024-01-31'::DATE"],
    "time": ["TIMESTAMP '2024-02-28 23:30:00'", "TIMESTAMP '2024-03-31 02:30:00.5'"],
    "span": ["INTERVAL 90 MINUTE", "INTERVAL 1 DAY", "INTERVAL '2 hours 5 seconds'",
             "INTERVAL '1' WEEK"],
    "unit": [quoted(unit) for unit in UNITS],
    "part": [*UNITS, "dayofweek", "isodow", "dayofyear"],
    "sign": ["=", "<>", "<", "<=", ">", ">="],
    "not": ["", "NOT"],
    "like": ["'a%'", "'%a'", "'%,%'", "'_'", "'%_a%'", "'a%b%c'", "'%'", "''", "'É%'", "'a_b'"],
    "regexp": ["'a+'", "'^(.)(.)'", "'[éß]|b$'", "'(\\w),'", "'x*'", "'\\s'"],
    "format": ["'%Y-%m-%d'", "'%H:%M:%S.%f'", "'%a %-d %b %y'", "'%G-W%V %j'", "'%I %p %B'"],
    "zone": ["'Europe/Berlin'", "'America/New_York'", "'UTC'"],
}
# Each <kind> stands for an expression, and <same> for several of one kind.
FORMS = {
    "integer": [
        "(<integer> + <integer>)", "(<integer> - <integer>)", "(<integer> * <small>)",
        "(<integer> // <integer>)", "(<integer> % <integer>)", "(- <integer>)", "abs(<integer>)",
        "sign(<float>)", "round(<small>, -1)", "length(<text>)", "strpos(<text>, <text>)",
        "<decimal>::BIGINT", "TRY_CAST(<float> AS INTEGER)", "TRY_CAST(<integer> AS TINYINT)",
        "<boolean>::INTEGER", "extract(<part> FROM <time>)", "<part>(<date>)", "(<date> - <date>)",
        "date_diff(<unit>, <time>, <time>)", "len(string_split(<text>, ','))",
        "[<integer>, <integer>][<small>]", "(<integer>::VARCHAR)::BIGINT"],
    "decimal": [
        "(<decimal> + <decimal>)", "(<decimal> - <small>)", "(<decimal> * <decimal>)",
        "(<small> * <decimal>)", "(<decimal> % <decimal>)", "round(<decimal>, 1)",
        "round(<decimal>)", "floor(<decimal>)", "ceil(<decimal>)", "abs(<decimal>)",
        "<small>::DECIMAL(9, 3)", "TRY_CAST(<decimal> AS DECIMAL(3, 2))"],
    "float": [
        "(<float> + <float>)", "(<float> * <small>)", "(<float> - <decimal>)",
        "(<small> / (1 + abs(<small>)))", "(<float> / 4)", "(<small> / <small>)",
        "(<float> % 3)", "round(<float>, 1)", "floor(<float>)", "ceil(<float>)", "abs(<float>)",
        "sqrt(abs(<float>))", "ln(1 + abs(<small>))", "log2(1 + abs(<float>))",
        "log10(2 + abs(<small>))", "exp(<small>)", "power(<float>, 2)", "<integer>::DOUBLE",
        "epoch(<date>)", "epoch(date_trunc('second', <time>) - <date>)"],
    "text": [
        "lower(<text>)", "upper(<text>)", "trim(<text>)", "ltrim(<text>, 'a ')",
        "rtrim(<text>, <text>)", "substring(<text>, <small>)",
        "substring(<text>, <small>, <small>)",
        "left(<text>, <small>)", "right(<text>, <small>)", "lpad(<text>, <small>, 'éx')",
        "rpad(<text>, <small>, '.')", "replace(<text>, <text>, <text>)", "(<text> || <text>)",
        "concat(<text>, <integer>, <text>)", "concat_ws(<text>, <text>, <text>)",
        "split_part(<text>, <text>, <small>)", "string_split(<text>, ',')[<small>]",
        "regexp_extract(<text>, <regexp>)", "regexp_extract(<text>, <regexp>, 1)",
        "regexp_replace(<text>, <regexp>, '<\\0>')", "regexp_replace(<text>, <regexp>, '', 'g')",
        "md5(<text>)", "strftime(<time>, <format>)", "<integer>::VARCHAR", "<date>::VARCHAR",
        "<boolean>::VARCHAR"],
    "boolean": [
        *["(<same> <sign> <same>)"] * 5, "(<small> <sign> <decimal>)", "(<float> <sign> <small>)",
        "(<date> <sign> <time>)", "(<time> <sign> '2024-02-29')", "(<same> IS <not> NULL)",
        "(<same> IS <not> DISTINCT FROM <same>)", "(<same> <not> BETWEEN <same> AND <same>)",
        "(<same> <not> IN (<same>, <same>, <same>))", "(<boolean> AND <boolean>)",
        "(<boolean> OR <boolean>)", "(NOT <boolean>)", "(<text> <not> LIKE <like>)",
        "(<text> ILIKE <like>)", "(<text> LIKE <text>)", "contains(<text>, <text>)",
        "starts_with(<text>, <text>)", "ends_with(<text>, <text>)",
        "regexp_matches(<text>, <regexp>)", "<small>::BOOLEAN", "(<boolean> IS <not> TRUE)"],
    "date": ["<time>::DATE", "(<date> + <small>::INTEGER)", "(<date> - 40)",
             "time_bucket(INTERVAL 10 DAY, <date>)"],
    "time": [
        "date_trunc(<unit>, <time>)", "(<time> + <span>)", "(<date> - <span>)",
        "(<time> + INTERVAL (<small>) MONTH)", "(<date> - INTERVAL 1 YEAR)",
        "(<time> - <span> * <small>)", "time_bucket(<span>, <time>)",
        "time_bucket(INTERVAL 2 MONTH, <time>)", "<date>::TIMESTAMP",
        "(to_timestamp(<small> * 1e6) AT TIME ZONE <zone>)",
        "((date_trunc('second', greatest(<time>, DATE '1990-01-01')) AT TIME ZONE <zone>)"
        " AT TIME ZONE 'UTC')",
        "strptime(strftime(<time>, '%d/%m/%Y %H'), '%d/%m/%Y %H')",
        "try_strptime(<text>, '%Y/%m')"],
}
CHOICES = ["CASE WHEN <boolean> THEN <own> ELSE <own> END", "coalesce(<own>, <own>)",
           "CASE <small> WHEN 1 THEN <own> WHEN 2 THEN <own> END", "nullif(<own>, <own>)",
           "least(<own>, <own>)", "greatest(<own>, <own>, <own>)"]
EXACT_AGGREGATES = [
    "count(*)", "count(<same>)", "count(DISTINCT <same>)", "sum(<integer>)", "sum(<decimal>)",
    "sum(DISTINCT <small>)", "min(<same>)", "max(<same>)", "bool_and(<boolean>)",
    "bool_or(<boolean>)", "quantile_disc(<same>, 0.3)", "first(<same> ORDER BY <order>)",
    "last(<same> ORDER BY <order>)", "any_value(<same> ORDER BY <order>)", "arg_min(<same>, id)",
    "arg_max(<same>, id)", "string_agg(<text>, '|' ORDER BY <order>)"]
OTHER_AGGREGATES = [
    "avg(<small>)", "avg(<decimal>)", "avg(DISTINCT <small>)", "sum(f)", "avg(f)",
    "median(<small>)", "median(g)", "median(date_trunc('second', <time>))",
    "quantile_cont(<small>, 0.95)",
    "quantile_cont(n, [0, 0.25, 1])", "stddev(<small>)", "variance(<decimal>)", "corr(id, n)",
    "list(<same> ORDER BY <order>)", "list(DISTINCT k ORDER BY k)"]
ANY_FRAME = ["count(*)", "count(<same>)", "sum(<integer>)", "sum(<decimal>)", "avg(<small>)",
             "sum(f)", "min(<same>)", "max(<same>)", "sum(n) FILTER (WHERE <boolean>)"]
JOIN_KEYS = [*((name, name) for name in TYPES), ("id", "n"), ("n", "id"), ("k", "d"), ("f", "n"),
             ("s", "g"), ("day", "at_"), ("<small>", "<small>"), ("id + 1", "id"), ("<text>", "s")]


class QueryMaker:
    def __init__(self, draw, share_with_joins):
        self.share_with_joins = share_with_joins
        self.draw = draw
        self.pick = draw.choice
        self.count = itertools.count()

    def expression(self, kind, depth):
        chance = self.draw.random()
        if kind not in FORMS:
            return self.pick(LITERALS[kind])
        if depth <= 0 or chance < 0.3:
            if self.draw.random() < 0.02:
                return f"NULL::{TYPES[COLUMNS[kind][0]]}"
            return self.pick(COLUMNS[kind] if self.draw.random() < 0.75 else LITERALS[kind])
        form = self.pick(CHOICES if chance > 0.87 else FORMS[kind])
        return self.fill(form.replace("<own>", f"<{kind}>"), depth - 1)

    def fill(self, form, depth):
        form = form.replace("<same>", f"<{self.pick(list(FORMS))}>")
        text, *holes = form.split("<")
        for hole in holes:
            kind, _, rest = hole.partition(">")
            if kind == "order":
                text += self.total_order() + rest
            else:
                is_hole = kind in LITERALS
                text += self.expression(kind, depth) + rest if is_hole else "<" + hole
        return text

    def any(self, depth=2):
        return self.fill("<same>", depth)

    def key(self):
        """It has a column, since a constant would be a position."""
        column = self.pick(["k", "g", "b", "s", "d", "f", "day", "at_", "n", "big"])
        return self.pick([column, column, f"CASE WHEN id >= 0 THEN {self.any(1)} END"])

    def direction(self):
        return self.pick(["", " DESC"]) + self.pick(["", "", " NULLS FIRST", " NULLS LAST"])

    def some(self, make, least, most):
        return [make() for _ in range(self.draw.randint(least, most))]

    def total_order(self):
        return ", ".join(key + self.direction() for key in [*self.some(self.key, 0, 2), "id"])

    def maybe(self, form, chance=0.4):
        return self.fill(form, 2) if self.draw.random() < chance else ""

    def frame(self, unit, offsets):
        edges = ["UNBOUNDED PRECEDING", *(f"{one} PRECEDING" for one in offsets[::-1]),
                 "CURRENT ROW", *(f"{one} FOLLOWING" for one in offsets), "UNBOUNDED FOLLOWING"]
        start = self.draw.randrange(len(edges) - 1)
        first_end = start + 1 if unit == "RANGE" else max(start, 1)
        return f" {unit} BETWEEN {edges[start]} AND {self.pick(edges[first_end:])}"

    def window(self):
        keys = ", ".join(self.some(self.key, 0, 2))
        partition = f"PARTITION BY {keys} " if keys else ""
        total = f"{partition}ORDER BY {self.total_order()}"
        tied = f"{partition}ORDER BY {self.key()}{self.direction()}"
        column, offsets = self.pick([("n", [1, 2, 9]), ("d", [0.25, 1, 5]), ("f", [0.5, 2]),
                                     ("at_", ["INTERVAL 1 HOUR", "INTERVAL 9 DAY"])])
        around = f" RANGE BETWEEN {self.pick(offsets)} PRECEDING AND {self.pick(offsets)} FOLLOWING"
        ranged = (f"{partition}ORDER BY {column}{self.direction()}"
                  + (around if column == "f" else self.frame("RANGE", offsets)))
        framed = total + self.frame("ROWS", [0, 1, 3, 20])
        function, over = self.pick([
            (["row_number()", "ntile(3)", "ntile(50)", "lag(<same>)", "lead(<same>, 2)",
              "lag(<text>, 7, <text>)", "lag(d, 3, <small>)", "lead(<same>, -1)"], total),
            (["rank()", "dense_rank()"], tied),
            ([*ANY_FRAME, "first_value(<same>)", "last_value(<same>)"], framed),
            (ANY_FRAME, self.pick([partition, tied, total, tied + self.frame("RANGE", [])])),
            ([*ANY_FRAME, f"last_value({column})"], ranged)])
        return f"{self.fill(self.pick(function), 1)} OVER ({over})"

    def aggregate(self, forms):
        return self.fill(self.pick(forms), 1) + self.maybe(" FILTER (WHERE <boolean>)", 0.2)

    def table(self):
        return self.pick(["t"] * 5 + [
            self.fill("(FROM t WHERE <boolean>)", 1),
            f"(SELECT * FROM t ORDER BY {self.total_order()} LIMIT 30)",
            self.fill("(SELECT * EXCLUDE (s), <text> AS s FROM t)", 1),
            "(FROM t WHERE k = 1 UNION ALL FROM t WHERE k <> 1)",
            f"(FROM t x WHERE {self.subquery_condition(['x'])})",
        ]) + self.maybe(" WHERE <boolean>")

    def grouping(self):
        keys = list(dict.fromkeys(self.some(self.key, 0, 3)))
        items = [f"{key} AS key{number}" for number, key in enumerate(keys)]
        items += self.some(lambda: self.aggregate(EXACT_AGGREGATES + OTHER_AGGREGATES), 1, 4)
        listed = ", ".join(keys)
        by = self.pick([listed, "ALL", f"ROLLUP ({listed})",
                        ", ".join(f"key{number}" for number in range(len(keys))),
                        ", ".join(str(number + 1) for number in range(len(keys)))])
        if self.draw.random() < 0.2:
            items.append(f"rank() OVER (ORDER BY {self.aggregate(EXACT_AGGREGATES)})")
        return (f"SELECT {', '.join(items)} FROM {self.table()}{f' GROUP BY {by}' if keys else ''}"
                + self.maybe(" HAVING count(n) <sign> 2", 0.2))

    def set_operation(self):
        form = ", ".join(f"<{kind}>" for kind in self.draw.sample(list(FORMS), 2))
        kinds = ["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]
        operators = self.some(lambda: self.pick(kinds), 1, 2)
        return " ".join(f"{before} SELECT {self.fill(form, 1)} FROM {self.table()}"
                        for before in ["", *operators])

    def of_tables(self, form, aliases, depth=1):
        """Each column is that of one of the tables."""
        names = rf"'(?:[^']|'')*'|(?<![\w.])({'|'.join(TYPES)})\b(?!\()"
        text = self.fill(form, depth).replace("extract(day ", "extract(DAY ")
        return re.sub(names, lambda found: f"{self.pick(aliases)}.{found[1]}" if found[1]
                      else found[0], text)

    def equality(self, left, right):
        a, b = self.pick(JOIN_KEYS)
        return f"{self.of_tables(a, [self.pick(left)])} = {self.of_tables(b, [self.pick(right)])}"

    def join_condition(self, left, right):
        both = left + right
        parts = self.some(lambda: self.equality(left, right), 1, self.pick([1, 1, 2]))
        other = self.of_tables("<boolean>", self.pick([left, right, both]))
        return self.pick([
            *[" AND ".join(parts)] * 4, *[" AND ".join([*parts, other])] * 3,
            f"({parts[0]} AND {other} OR {self.of_tables('<boolean>', both)} AND {parts[0]})",
            f"{self.pick(left)}.id BETWEEN {self.pick(right)}.n AND {self.pick(right)}.id // 9"])

    def joined_table(self):
        alias = f"t{next(self.count)}"
        table = self.pick(["t", "t", "(FROM t WHERE id < 9)", "(FROM t WHERE id % 3 = 0)",
                           self.fill("(FROM t WHERE <boolean>)", 1)])
        return f"{table} {alias}", [alias]

    def join(self, tables):
        """Its text, and the tables whose columns it shows."""
        if tables == 1:
            return self.joined_table()
        on_right = self.pick([1, 1, 1, tables // 2])
        (left, of_left), (right, of_right) = self.join(tables - on_right), self.join(on_right)
        kind = self.pick(["", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
        condition = self.join_condition(of_left, of_right)
        if tables > 2:  # so that the result stays small
            condition += (f" AND {self.pick(of_left)}.id = "
                          f"{self.pick(of_right)}.{self.pick(['id', 'n'])}")
        return (f"{left} {kind} JOIN {f'({right})' if on_right > 1 else right} ON {condition}",
                of_left + of_right * (kind not in ("SEMI", "ANTI")))

    def subquery_rows(self, outer, needs_equality):
        table, inner = self.join(self.pick([1, 1, 1, 2]))
        tie = self.equality(outer, inner) if needs_equality else self.join_condition(outer, inner)
        own = self.of_tables("<boolean>", inner)
        return f"FROM {table} WHERE {self.pick([tie, tie, f'{own} AND {tie}', own])}", inner

    def subquery_value(self, outer):
        rows, inner = self.subquery_rows(outer, True)
        total = self.of_tables(self.pick(["count(*)", "count(<same>) + 1", "sum(n)", "max(<small>)",
                                          "count(DISTINCT k)", "min(d)"]), inner)
        order = ", ".join(f"{one}.id{self.direction()}" for one in inner)
        return self.pick([
            *[f"(SELECT {total} {rows})"] * 3, f"(SELECT {total} {rows} HAVING count(*) <> 2)",
            f"(SELECT {inner[0]}.n {rows} ORDER BY {order} LIMIT 1{self.pick(['', ' OFFSET 1'])})",
            f"(SELECT DISTINCT {inner[0]}.k {rows} AND {inner[0]}.k = 2)",
            f"(SELECT n FROM t WHERE id = {self.pick(outer)}.n)"])

    def subquery_condition(self, outer):
        rows, inner = self.subquery_rows(outer, False)
        grouped, of_grouped = self.subquery_rows(outer, True)
        a, b = self.pick(JOIN_KEYS)
        sought, negation = self.of_tables(a, outer), self.pick(["", "NOT"])
        return self.pick([
            f"{negation} EXISTS (SELECT * {rows})",
            f"({sought}) {negation} IN (SELECT {self.of_tables(b, inner)} {rows})",
            f"{outer[0]}.n {negation} IN (SELECT count(*) {grouped} GROUP BY {of_grouped[0]}.b)",
            f"{outer[0]}.k {self.pick(LITERALS['sign'])} {self.subquery_value(outer)}"])

    def query_with_joins(self):
        tables, aliases = self.join(self.pick([1, 2, 2, 2, 3, 3, 4, 5]))
        conditions = self.some(lambda: self.pick([
            self.of_tables("<boolean>", aliases), self.subquery_condition(aliases),
            f"({self.subquery_condition(aliases)} OR {aliases[0]}.b)"]), 0, self.pick([0, 1, 2]))
        for _ in range(self.pick([0, 0, 1, 2]) if len(aliases) < 4 else 0):
            table, more = self.joined_table()
            conditions += [self.join_condition(aliases, more),
                           f"{more[0]}.id // 2 = {aliases[-1]}.n"]
            tables, aliases = f"{tables}, {table}", aliases + more
        rows = f"FROM {tables}{' WHERE ' * bool(conditions)}{' AND '.join(conditions)}"
        ids = ", ".join(f"{alias}.id" for alias in aliases)
        value = self.pick([self.of_tables("<same>", aliases), self.subquery_value(aliases),
                           self.subquery_condition(aliases)])
        total = self.of_tables(self.pick(["sum(<small>)", "max(<same>)", "count(<same>)"]), aliases)
        key = f"{aliases[0]}.k"
        return self.pick([
            *[(f"SELECT {ids}, {value} {rows} ORDER BY {ids}", True)] * 2,
            (f"SELECT count(*), count({value}), {total} {rows}", True),
            (f"SELECT {key}, {total}, (SELECT count(*) FROM t WHERE n = {key}) {rows} "
             f"GROUP BY {key} HAVING count(*) >= (SELECT min(k) FROM t)", False)])

    def query(self):
        """Its text, and whether the order of its rows is determined."""
        if self.draw.random() < self.share_with_joins:
            return self.query_with_joins()
        values = ", ".join(self.some(lambda: self.any(3), 1, 4))
        windows = ", ".join(self.some(self.window, 1, 3))
        limit = self.pick(["", "", " LIMIT 7", " LIMIT 5 OFFSET 3", " LIMIT 0", " OFFSET 20"])
        ranking = self.pick([f"row_number() OVER (PARTITION BY {self.key()} ORDER BY <order>)",
                             f"rank() OVER (PARTITION BY k ORDER BY {self.key()} DESC)"])
        return self.pick([
            *[(f"SELECT id, {values} FROM {self.table()} ORDER BY {self.total_order()}{limit}",
               True)] * 4,
            *[(self.grouping(), False)] * 4,
            *[(f"SELECT id, {windows} FROM {self.table()} ORDER BY id", True)] * 4,
            (f"SELECT DISTINCT {self.any()}, {self.key()} FROM {self.table()} ORDER BY ALL", True),
            (f"SELECT DISTINCT ON ({self.key()}) id FROM {self.table()} "
             f"ORDER BY {self.total_order()}", True),
            (self.fill(f"SELECT id FROM {self.table()} QUALIFY {ranking} <sign> 2", 1), False),
            (self.fill("WITH u AS (SELECT id, unnest(string_split(<text>, ',')) AS part FROM t) "
                       "SELECT part, count(*), min(id) FROM u GROUP BY part", 1), False),
            (self.set_operation(), False)])
