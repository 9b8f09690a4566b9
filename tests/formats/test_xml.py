"""Wikipedia and PubMed as they are published."""

import bz2
import gzip
import html
import os
import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from launch import failure, output, public, report, rows, same_output, summary, table, write
from compressions import COMPRESSIONS
from resuming import step_by_step

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="de">
  <siteinfo><case>first-letter</case><namespaces><namespace key="0" case="first-letter" />
    <namespace key="14" case="first-letter">Kategorie</namespace></namespaces></siteinfo>
"""
END = "</mediawiki>\n"


def page(title, text, space=0, more=""):
    return (f"  <page>\n    <title>{html.escape(title)}</title><ns>{space}</ns>{more}\n"
            f"    <revision><timestamp>2024-01-01T00:00:00Z</timestamp><comment>no</comment>\n"
            f'<text xml:space="preserve">{html.escape(text)}</text></revision>\n  </page>\n')


def redirect(title, destination):
    return page(title, f"#REDIRECT [[{destination}]]",
                more=f'<redirect title="{html.escape(destination)}" />')


def article(number, abstract):
    return (f'<PubmedArticle><MedlineCitation><PMID Version="1">{number}</PMID><Article>'
            f"<ArticleTitle>no</ArticleTitle>{abstract}</Article><CommentsCorrectionsList>"
            "<CommentsCorrections><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>"
            "<OtherAbstract><AbstractText>no</AbstractText></OtherAbstract>"
            "</MedlineCitation></PubmedArticle>\n")


def pubmed(*articles, doctype='PUBLIC "-//NLM//DTD" "missing.dtd"'):
    return (f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE PubmedArticleSet {doctype}>\n'
            f'<PubmedArticleSet>\n{"".join(articles)}</PubmedArticleSet>\n')


def lines_of(*arguments, **options):
    return output("search", "-E", ".", "--lines", *arguments, **options)


def test_articles_and_their_latest_text():
    older = "<revision><timestamp>2025-01-01T00:00:00Z</timestamp><text>new</text></revision>"
    write("in", HEAD + page("A & B", "x <page> &lt;\ny") + redirect("R", "A & B")
          + page("Kategorie:K", "no", 14) + page("H", "old", more=older)
          + "<page><title>Old</title><revision><text><![CDATA[a<b]]></text></revision></page>"
          + "<page><title>Kategorie:Old</title><revision><text>no</text></revision></page>"
          + '<page id="x"><title>E</title><ns>0</ns><revision><text /></revision></page>'
          + END)
    assert lines_of("in") == "A & B\tx <page> &lt;\nA & B\ty\nH\tnew\nOld\ta<b\n"
    assert "4 records" in summary("wordcount", "in") and "mediawiki" in summary("wordcount", "in")


def test_links_go_through_redirects_and_not_through_comments():
    text = ("[[b]] [[ b_c#Part |label]] [[R1]] [[Loop]] [[Kategorie:K]] [[Nowhere]] [[#Top]] "
            "<!-- [[C1]] --> <NoWiki>[[C2]]</nowiki> <nowiki/>[[File:x.png|see [[D]]]] "
            "[[Caf%C3%A9]] [[E<!-- -->1]] [<nowiki />[C3]] [[C4|open [[:F]] "
            "<nowiki>[[G]] <!-- [[C5]]")
    others = ["B", "B c", "T & U", "D", "Café", "E1", "F", "G", "C1", "C2", "C3", "C4", "C5"]
    write("in", HEAD + page("A", text) + redirect("R1", "R2") + redirect("R2", "T & U")
          + redirect("Loop", "Loop") + page("Kategorie:K", "[[A]]", 14)
          + "".join(page(title, "") for title in others) + END)
    found = rows(same_output("graph", "in", "--shard-bytes", 300))
    assert found[0] == ["A", *sorted(others[:8])] and len(found) == 14
    assert "2 of 10 links" in summary("pagerank", "in")
    write("words", HEAD.replace("<case>first-letter", "<case>case-sensitive")
          + page("a", "[[b]]") + page("b", "") + page("B", "") + END)
    assert output("graph", "words", "--format", "mediawiki") == "B\na\tb\nb\n"


def test_abstracts_in_both_of_pubmeds_forms():
    abstract = ('<Abstract><AbstractText Label="AIM">CO<sub>2</sub> &lt; 5&#x3bc;g</AbstractText>\n'
                "<AbstractText>It <i>works</i><mml:math><mml:mi>.</mml:mi></mml:math>"
                "</AbstractText><CopyrightInformation>no</CopyrightInformation></Abstract>")
    write("pubmed/pubmed25n0001.xml.gz", gzip.compress(pubmed(
        article(1, abstract), article(2, ""),
        "<PubmedBookArticle><BookDocument><PMID>3</PMID></BookDocument></PubmedBookArticle>",
        "<DeleteCitation><PMID>4</PMID></DeleteCitation>").encode()))
    write("pubmed/pubmed25n0001.xml.gz.md5", "MD5(pubmed25n0001.xml.gz)= 0a1b\n")
    write("pubmed/none.xml", "<PubmedArticleSet/>")
    expected = "1\tCO2 < 5μg It works.\n"
    assert lines_of("pubmed/") == expected == lines_of("pubmed/", "--format", "pubmed")
    write("export.txt", "\r\nPMID- 1\r\nTI  - no\r\n      PMID- 7\r\nAB  - CO2 < 5μg \r\n"
                        "      It works.\r\nOAB - no\r\n\r\nPMID- 2\r\nTI  - no")
    assert lines_of("export.txt") == expected
    assert "bad:3" in failure("wordcount", write("bad", "PMID- 1\nAB  - a\nstray\n"))


def documents(kind):
    draw = random.Random(kind)
    texts = [" ".join(f"w{draw.randrange(999)}" for _ in range(draw.choice([1, 9, 400])))
             for _ in range(300)]
    if kind == "tagged":
        return texts, "".join(f"PMID- {n}\r\nAB  - {text}\r\n\r\n" for n, text in enumerate(texts))
    if kind == "mediawiki":
        pages = [page(str(n), text) for n, text in enumerate(texts)]
        return texts, HEAD + "".join(pages[:100]) + END + HEAD + "".join(pages[100:]) + END
    return texts, pubmed(*(article(n, f"<Abstract><AbstractText>{text}</AbstractText></Abstract>")
                           for n, text in enumerate(texts)))


@pytest.mark.parametrize("kind", ["mediawiki", "pubmed", "tagged"])
def test_no_record_is_lost_or_doubled_however_the_file_is_shared(kind):
    texts, whole = documents(kind)
    for name, size, ranks in (("", 97, 5), ("bz2", 3000, 2), ("many.bz2", 999, 3), ("gz", 5000, 3)):
        path = write(f"in.{name}", COMPRESSIONS.get(name, bytes)(whole.encode()))
        assert lines_of(path, "--shard-bytes", size, ranks=ranks) == table(enumerate(texts))


@pytest.mark.parametrize("kind", ["mediawiki", "pubmed"])
def test_a_cut_or_malformed_file_fails_with_its_position(kind):
    whole = documents(kind)[1]
    for end in (len(whole) // 2, whole.rindex("</"), len(whole) - 4, 150):
        for name, ranks in (("", 2), ("gz", 3)):
            path = write(f"in.{name}", COMPRESSIONS.get(name, bytes)(whole[:end].encode()))
            message = failure("wordcount", path, "--shard-bytes", 5000, "--skip-bad", ranks=ranks)
            assert f"{path}:{whole[:end].count(chr(10)) + 1}: the file is cut short" in message
    at = whole.index(" w", len(whole) // 2)
    for damage in ("&nbsp;", "<b>", "\x01"):
        write("in", whole[:at] + damage + whole[at:])
        message = failure("wordcount", "in", "--shard-bytes", 5000, ranks=2)
        assert f"in:{whole[:at].count(chr(10)) + 1}: malformed XML" in message
    counters = report("wordcount", "in", "--skip-bad", "-o", "out")["counters"]
    assert (counters["records_read"], counters["bad_records"]) == (299, 1)
    assert "does not start with" in failure("wordcount", write("other", "<a/>"), "--format", kind)


def test_no_entity_or_dtd_is_loaded():
    os.mkfifo("fifo")  # opening it would never end
    plain = article(1, "<Abstract><AbstractText>plain</AbstractText></Abstract>")
    for doctype in ('SYSTEM "fifo"', '[<!ENTITY x SYSTEM "fifo">]', '[<!ENTITY x "text">]'):
        assert lines_of(write("in", pubmed(plain, doctype=doctype))) == "1\tplain\n"
        for record in (plain, plain.replace("<PubmedArticle>", "<PubmedArticle >")):
            write("in", pubmed(record.replace("plain", "&x;"), doctype=doctype))
            assert "malformed XML" in failure("wordcount", "in")


def test_the_published_samples():
    dump = public("xml/enwiki-sample.xml.bz2")
    pages = ElementTree.fromstring(bz2.decompress(dump.read_bytes())).iterfind("{*}page")
    texts = [one.findtext("{*}revision/{*}text") for one in pages
             if one.findtext("{*}ns") == "0" and one.find("{*}redirect") is None]
    words = Counter(word for text in texts for word in re.findall(r"\S+", text, re.ASCII))
    assert (len(texts), sum(words.values())) == (106, 711011)
    found = output("wordcount", dump, "--top", 50, ranks=3)
    assert found == table(sorted(words.items(), key=lambda item: (-item[1], item[0]))[:50])
    assert len(rows(output("pagerank", dump, ranks=2))) == 106
    assert output("search", "-E", r"\S+", public("xml/pubmed2.xml"), public("xml/pubmed4.xml")) == (
        table([(11748933, 276), (27797938, 244), (11700088, 168)]))


def citation(pmid, version, word, is_book=False):
    inner = f'<PMID Version="{version}">{pmid}</PMID>\n'
    abstract = f"<Abstract><AbstractText>{word}</AbstractText></Abstract>"
    if is_book:
        return (f"<PubmedBookArticle><BookDocument>{inner}{abstract}</BookDocument>"
                "</PubmedBookArticle>")
    return article(pmid, abstract).replace('Version="1"', f'Version="{version}"')


def test_a_baseline_with_its_updates_gives_each_citation_once():
    draw = random.Random(2)
    current, files = {}, []
    for number in range(6):
        records = []
        deleted = [(draw.randrange(300), draw.choice([1, 2])) for _ in range(9 * number)]
        for n in range(150):
            key = draw.randrange(300), draw.choice([1, 1, 1, 2, 10])
            current[key] = f"w{number}x{n}"
            records.append(citation(*key, current[key], key[0] % 9 == 0))
        for key in deleted:
            current.pop(key, None)
        deletions = "".join(f'<PMID Version="{key[1]}">{key[0]}</PMID>\n' for key in deleted)
        files.append(pubmed(*records, f"<DeleteCitation>\n{deletions}</DeleteCitation>").encode())
        folder = "baseline" if number < 2 else "updatefiles"
        write(f"all/{folder}/pubmed26n{number + 1:04}.xml.gz", gzip.compress(files[-1]))
        write(f"all/{folder}/README.txt", "terms of use\n")
    latest = {pmid: word for (pmid, _), word in sorted(current.items())}
    expected = table(sorted((word, 1) for word in latest.values()))
    assert same_output("wordcount", "all", "--shard-bytes", "5K") == expected
    assert output("wordcount", "all/updatefiles", "all/baseline", ranks=2) == expected
    assert output("wordcount", "-", "-n", 3, "--shard-bytes", "5K",
                  stdin=b"".join(files)) == expected
    joined = write("joined.bz2", bz2.compress(b"".join(files), 1))
    assert output("wordcount", joined, "--shard-bytes", "5K", ranks=3) == expected
    assert f"read {len(latest)} records" in summary("wordcount", "all")
    assert step_by_step(random.Random(1), "wordcount", "all")[1].stdout.decode() == expected


def test_exports_that_overlap():
    write("a.txt", "PMID- 1\nAB  - old\n\nPMID- 2\nAB  - kept\n")
    write("b.txt", "PMID- 1\nAB  - new\n")
    assert output("wordcount", "a.txt", "b.txt") == "kept\t1\nnew\t1\n"
    assert "put it first" in failure("wordcount", write("notes", "plain"), "a.txt")


@pytest.mark.parametrize("text", [
    '<?xml version="1.0"?>\n<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "a.dtd">\n<article/>',
    "<pmc-articleset><article/></pmc-articleset>", "<MedlineCitationSet>\n</MedlineCitationSet>"])
def test_other_xml_of_the_same_library_is_not_counted_as_text(text):
    assert "--format text" in failure("wordcount", write("in", text))
    assert output("wordcount", "in", "--format", "text")


def test_xml_in_another_encoding():
    text = pubmed(article(1, "<Abstract><AbstractText>Tromsø</AbstractText></Abstract>"))
    write("in", text.replace("utf-8", "ISO-8859-1").encode("latin1"))
    assert "--encoding" in failure("wordcount", "in")
    assert output("wordcount", "in", "--encoding", "latin1") == "Tromsø\t1\n"


def test_code_and_formulas_hold_no_links():
    hidden = "".join(f"<{tag} x>[[B]]</{tag.upper()}>" for tag in
                     ("pre", "math", "syntaxhighlight", "source", "chem", "nowiki"))
    write("in", HEAD + page("A", hidden + "<pre/><code>[[C]]</code><math>[[D]]")
          + "".join(page(title, "x") for title in "BCD") + END)
    assert output("graph", "in") == "A\tC\tD\nB\nC\nD\n"


def test_titles_go_by_the_dumps_namespaces_and_are_composed():
    write("in", HEAD + page("A", "[[portal: Ost]] [[Kategorie:K]] [[Category:K]] [[A\u030are]]")
          + page("Portal: Ost", "x") + page("Åre", "x") + END)
    assert output("graph", "in", "--missing-links", "keep").startswith("A\tPortal: Ost\tÅre\n")


@pytest.mark.parametrize("job", ["graph", "wordcount"])
def test_a_stub_dump_is_refused(job):
    write("in", HEAD + page("A", "").replace('xml:space="preserve"', 'bytes="9" id="7"') + END)
    assert "stub dump" in failure(job, "in", "--skip-bad")
