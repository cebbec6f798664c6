from scorecard.card.placement import Placed

class_codes = Placed.class_codes
