from .audit import Audit as Audit
from .audit import check as check
from .verdict import Verdict as Verdict
from .verifier import verify as verify
