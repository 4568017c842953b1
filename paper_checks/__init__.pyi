from .audit import check as check
from .verifier import verify as verify
