from .audit.run import check as check
from .prover.verify import verify as verify
