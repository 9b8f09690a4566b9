"""The types of columns, joins and folders."""

from cases import cases_beside

test_case = cases_beside(__file__)
