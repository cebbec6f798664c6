"""The former home of `findings`."""

from scorecard.review.dossier import findings as findings
