import re

from forecalld.cli.main import main
from forecalld.fit import axes, explanations, rules
from forecalld.lint.advice.targets import REFUSALS
from forecalld.lint.explanations import RULES as LINT_RULES
from tests.support.outside import ROOT


def test_each_rule_that_a_scan_can_report_is_explained():
    sources = (ROOT / "forecalld" / "fit").glob("*.py")
    texts = [file.read_text() for file in sources if file.name != "explanations.py"]
    making_findings = "".join(text for text in texts if "Finding" in text)
    named = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)"', making_findings))
    # The last is a rule of redaction.
    other_names = {*axes.LINEAGES, *axes.LINEAGES.values(), "assigned-value"}
    assert named - other_names == set(explanations.RULES)
    for rule, (_, severity) in rules._RULES.items():
        assert explanations.RULES[rule].severity == severity
    assert not {rule.replace("-", "_") for rule in explanations.RULES} & {*LINT_RULES, *REFUSALS}


def test_explain_knows_the_rules_of_a_scan(capsys):
    assert main(["explain", "Valid_Call_Fails"]) == 0
    assert capsys.readouterr().out.startswith("valid-call-fails (error")
    assert main(["explain", "error-unclar"]) == 2
    assert "did you mean error-unclear?" in capsys.readouterr().err
    assert main(["explain"]) == 0
    listed = capsys.readouterr().out
    assert all(f"  {rule}  " in listed for rule in explanations.RULES)
