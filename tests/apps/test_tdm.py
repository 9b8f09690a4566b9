import csv
import random
from collections import Counter
from pathlib import Path

import h5py
import numpy
import pytest
import scipy.io
import scipy.sparse
from launch import (RANK_COUNTS, ROOT, assert_within, failure, public, random_words, report, rows,
                    succeed, write)
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

TSV = ["--format", "tsv", "--id-field", 1, "--text-field", 2]


def files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def entries(directory):
    documents = Path(directory, "documents.tsv").read_text().splitlines()
    terms = rows(Path(directory, "terms.tsv").read_text())
    matrix = scipy.io.mmread(f"{directory}/matrix.mtx")
    assert [int(held) for _, held in terms] == list(matrix.getnnz(0))
    return {(documents[row], terms[column][0], count)
            for row, column, count in zip(matrix.row, matrix.col, matrix.data)}


def read_csr(path, version=1):
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == version
        arrays = tuple(file[name][:] for name in ("data", "indices", "indptr"))
        return scipy.sparse.csr_matrix(arrays, shape=file["shape"][:]).toarray().tolist()


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_every_format_has_a_row_for_an_empty_document(ranks):
    inputs = [write("=a.txt", "fig fig plum"), write("b.txt", ""), write("c.txt", "plum")]
    for kind in ("mtx", "csv", "h5"):
        succeed("tdm", *inputs, "--stem", "none", "--matrix", kind, "-o", kind, ranks=ranks)
    expected = [[2, 1], [0, 0], [0, 1]]
    assert scipy.io.mmread("mtx/matrix.mtx").toarray().tolist() == expected
    assert read_csr("h5/matrix.h5") == expected == read_csr(
        ROOT / "tests" / "stored" / "version-1" / "matrix.h5")
    assert list(csv.reader(open("csv/matrix.csv"))) == [
        ["document", "fig", "plum"], ["'=a.txt", "2", "1"], ["b.txt", "0", "0"],
        ["c.txt", "0", "1"]]
    succeed("tdm", *inputs, "-o", "csv", "--overwrite")
    assert files("csv") == files("mtx")


def test_a_vocabulary_beyond_the_budget_against_counters():
    lines = random_words(600000, 500000).splitlines()
    write("in", "".join(f"doc:{n % 3}\t{line}\n" for n, line in enumerate(lines)))
    job = ["tdm", "in", *TSV, "--stem", "none", "-o"]
    assert_within(report(*job, "tight", "--memory", "32M", ranks=3), 32)
    succeed(*job, "ample", ranks=2)
    assert files("tight") == files("ample")
    expected = Counter((f"doc:{n % 3}", w) for n, line in enumerate(lines) for w in line.split())
    assert entries("tight") == {(*key, count) for key, count in expected.items()}


def test_posts_agree_in_every_form_and_with_lucene():
    succeed("tdm", public("posts/posts.tsv"), *TSV, "--min-count", 3, "-o", "tsv")
    sequence_files = sorted(public("posts").glob("*.seq"))
    assert len(sequence_files) == 6
    for number, path in enumerate(sequence_files):
        succeed("tdm", path, "--min-count", 3, "-o", path.stem, ranks=RANK_COUNTS[number % 4])
        assert files(path.stem) == files("tsv")
    lucene = {(post, term, int(count))
              for post, term, count in rows(public("posts/posts-terms-lucene.tsv").read_text())}
    ours = entries("tsv")
    assert len(ours & lucene) >= 0.99 * max(len(ours), len(lucene))


@pytest.mark.parametrize("weighting, least, most", [("tfidf", 1, 1.0), ("tfidf", 3, 0.5),
                                                    ("counts", 2, 0.25)])
def test_weighting_and_pruning_equal_scikit_learns(weighting, least, most):
    draw = random.Random(1)
    texts = [" ".join(f"w{int(9000 * draw.random() ** 4)}" for _ in range(length))
             for length in (0, 1, 20000, *[150] * 37)]
    write("in", "".join(f"d{n:02}\t{text}\n" for n, text in enumerate(texts)))
    vectorizer = (TfidfVectorizer if weighting == "tfidf" else CountVectorizer)(min_df=least,
                                                                                max_df=most)
    expected = vectorizer.fit_transform(texts).toarray()
    job = ["tdm", "in", *TSV, "--stem", "none", "--weighting", weighting, "--min-documents", least,
           "--max-documents", most, "--matrix"]
    for kind, ranks in (("mtx", 2), ("csv", 3), ("h5", 5)):
        succeed(*job, kind, "-o", kind, ranks=ranks)
    succeed(*job, "mtx", "-o", "tight", "--memory", "25M")
    assert files("tight") == files("mtx")
    terms = rows(Path("mtx/terms.tsv").read_text())
    assert [term for term, _ in terms] == sorted(vectorizer.vocabulary_)
    found = scipy.io.mmread("mtx/matrix.mtx").toarray()
    assert numpy.allclose(found, expected, rtol=1e-13, atol=0)
    assert read_csr("h5/matrix.h5", 2 if weighting == "tfidf" else 1) == found.tolist() == [
        list(map(float, row[1:])) for row in list(csv.reader(open("csv/matrix.csv")))[1:]]


def test_a_matrix_of_format_version_2_and_pruning_that_leaves_nothing():
    job = ["tdm", write("a", "fig fig plum"), write("b", ""), write("c", "plum"), "-o", "out"]
    assert "no term" in failure(*job, "--min-documents", 3)
    succeed(*job, "--weighting", "tfidf", "--matrix", "h5")
    assert numpy.allclose(read_csr("out/matrix.h5", 2),
                          read_csr(ROOT / "tests" / "stored" / "version-2" / "matrix.h5", 2))
