from scorecard.fitting.survey.kinds import interpret as interpret
