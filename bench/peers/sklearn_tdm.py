"""Usage: sklearn_tdm.py DOCUMENTS DIRECTORY, for lines of id, tab and text.

Lower-cased runs of letters and digits, without Lucene's stop words. Writes the vocabulary with
document frequencies, and the sparse matrix in SciPy's fastest format.
"""

import sys
from pathlib import Path

import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer

STOP_WORDS = ("a an and are as at be but by for if in into is it no not of on or such that the "
              "their then there these they this to was will with").split()

vectorizer = CountVectorizer(stop_words=STOP_WORDS, token_pattern=r"[^\W_]+")
with open(sys.argv[1], encoding="utf-8") as lines:
    matrix = vectorizer.fit_transform(line.partition("\t")[2] for line in lines)
directory = Path(sys.argv[2])
directory.mkdir()
scipy.sparse.save_npz(directory / "matrix.npz", matrix, compressed=False)
frequencies = zip(vectorizer.get_feature_names_out(), matrix.getnnz(0))
(directory / "terms.tsv").write_text("".join(f"{term}\t{held}\n" for term, held in frequencies))
