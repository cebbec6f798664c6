"""The command line. Modules that need pandas are reached as `cli.inputs` and so on, so that help is quick."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
