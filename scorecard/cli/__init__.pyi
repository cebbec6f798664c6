from . import evidence as evidence
from . import histories as histories
from . import holdout as holdout
from . import inputs as inputs
from . import recipes as recipes
from .app import main as main
