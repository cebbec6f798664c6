from scorecard.fitting.models.projected import Sketch as Sketch
