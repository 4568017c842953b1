from . import figures as figures
from . import numerics as numerics
from . import paper_checks as paper_checks
from . import theory as theory
from .figures import *
from .numerics import *
from .paper_checks import *
from .theory import *

__version__: str
