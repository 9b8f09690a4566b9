"""Files as people save them."""

from cases import cases_beside

test_case = cases_beside(__file__)
