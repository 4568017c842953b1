from .audit.run import Audit as Audit
from .audit.run import check as check
from .prover.derivation import Derivation as Derivation
from .prover.derive import derive as derive
from .prover.verify import verify as verify
from .verdict import Verdict as Verdict
