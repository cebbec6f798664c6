from scorecard.fitting.variables.bases import THIN_ROWS as THIN_ROWS
