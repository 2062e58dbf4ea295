"""Keys that their vendor's prefix gives away, however little they look like chance."""

import re
from collections.abc import Iterable

from redaction.rule import SECRET, Match, Rule, compiled
from redaction.view import Span, View
from redaction.words import IDENTIFIER

# The vendor, its prefixes, and the fewest characters that follow one.
_PREFIXES = (
    ("1password", "ops_ey", 30),
    ("age", "AGE-SECRET-KEY-", 30),
    ("alibaba", "LTAI", 12),
    ("atlassian", "ATATT ATCTT ATBB", 24),
    ("aws", "AKIA ASIA ABIA ACCA ABSK", 16),
    ("brevo", "xkeysib- xsmtpsib-", 30),
    ("circleci", "CCIPAT_", 20),
    ("databricks", "dapi", 32),
    ("digitalocean", "dop_v1_ doo_v1_ dor_v1_", 30),
    ("docker", "dckr_", 20),
    ("doppler", "dp.pt. dp.st. dp.sa. dp.ct.", 30),
    ("dynatrace", "dt0c01.", 20),
    ("figma", "figd_", 20),
    ("fly", "fo1_ fm2_", 30),
    ("forecall", "fc_agent_ fc_vendor_ fc_ci_", 8),
    ("github", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 12),
    ("gitlab", "glpat- glrt- gldt- glptt-", 12),
    ("google", "AIza ya29. GOCSPX-", 20),
    ("grafana", "glsa_ glc_", 20),
    ("groq", "gsk_", 20),
    ("heroku", "HRKU-", 20),
    ("huggingface", "hf_", 20),
    ("langsmith", "lsv2_", 20),
    ("linear", "lin_api_", 20),
    ("netlify", "nfp_", 20),
    ("new-relic", "NRAK-", 20),
    ("notion", "ntn_", 20),
    ("npm", "npm_", 30),
    ("openai-style", "sk-", 16),
    ("perplexity", "pplx-", 20),
    ("pinecone", "pcsk_", 20),
    ("planetscale", "pscale_", 20),
    ("postman", "PMAK-", 20),
    ("pypi", "pypi-Ag", 30),
    ("replicate", "r8_", 20),
    ("sendgrid", "SG.", 20),
    ("sentry", "sntry", 20),
    ("shopify", "shpat_ shpss_ shpca_", 20),
    ("slack", "xoxb- xoxp- xoxa- xoxs- xoxc- xoxe- xapp-", 10),
    ("square", "sq0", 20),
    ("stripe", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 8),
    ("supabase", "sbp_ sb_secret_", 20),
    ("tailscale", "tskey-", 16),
    ("tavily", "tvly-", 16),
    ("vault", "hvs. hvb.", 20),
    ("xai", "xai-", 30),
)
# A part after a dot belongs to the key when it is too long to be a file's extension.
_DOTTED_PARTS = r"(?:\.[\w-]{12,}+){0,4}=*"


def _unless_words(match: Match, view: View) -> Iterable[Span]:
    """`sk-learn-model-selection` and `hf_hub_download_timeout` are names."""
    is_name = not match[1].isalnum() and compiled(IDENTIFIER).fullmatch(match[1])
    inside_word = compiled("[a-z0-9]").match(view.before(match.start(), 1))
    return [] if inside_word or is_name else [match.span()]


def _prefix_rule(vendor: str, prefixes: str, least: int) -> Rule:
    cues = tuple(prefixes.split())
    return Rule(
        f"{vendor}-key",
        SECRET,
        rf"(?:{'|'.join(map(re.escape, cues))})([\w+-]{{{least},}}+){_DOTTED_PARTS}",
        cues,
        "keys",
        _unless_words,
        hides=cues[0] + "x" * 40,
        keeps=f"{cues[0]}name-of-a-package-or-of-a-setting",
    )


RULES = (
    *(_prefix_rule(*row) for row in _PREFIXES),
    Rule(
        "telegram-key",
        SECRET,
        r"(?<!\d)\d{8,12}:AA[\w-]{30,}",
        (":AA",),
        "keys",
        hides="1" * 10 + ":AA" + "x" * 33,
        keeps="1234567890:AA_IS_NOT_SUPPORTED",
    ),
    Rule(
        "entra-key",
        SECRET,
        r"(?<![\w.~-])[\w.~-]{3}\dQ~[\w.~-]{30,}",
        ("Q~",),
        "keys",
        hides="abc8" + "Q~" + "x" * 34,
        keeps="FAQ~frequently_asked",
    ),
    Rule(
        "terraform-key",
        SECRET,
        r"(?<!\w)\w{14}\.atlasv1\.[\w=-]{30,}",
        (".atlasv1.",),
        "keys",
        hides="x" * 14 + ".atlas" + "v1." + "x" * 67,
        keeps="registry_client.atlasv1.open",
    ),
)
