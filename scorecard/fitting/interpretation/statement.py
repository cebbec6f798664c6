from scorecard.fitting.survey.statement import Statement as Statement
