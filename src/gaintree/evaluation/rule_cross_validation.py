"""Cross-validating the search for a rule set."""

from gaintree import progress
from gaintree.data.examples import Examples
from gaintree.errors import DataError, holding_notices
from gaintree.evaluation.folds import Fold, checked_folds, split_examples
from gaintree.evaluation.rule_report import RuleSetsReport
from gaintree.evaluation.trials import classes_in, trial_on_fold
from gaintree.learn.rule_list.counting import RuleLearner
from gaintree.model.match import RulePredictor
from gaintree.model.rule_model import RuleModel
from gaintree.wording import printable

_SEED = 0


def cross_validated_rules(learner: RuleLearner, n_folds: int) -> RuleSetsReport:
    """Return how well the learner's search does, on the folds that a tree has by default."""
    examples, models, trials = learner.examples, [], []
    n_folds = checked_folds(examples, n_folds, _SEED)
    trial_of = trial_on_fold(examples, learner.options)
    for done, (training, test) in enumerate(split_examples(examples, n_folds, _SEED)):
        progress.report("Cross-validating", done / n_folds)
        models.append(_rules_of(training, learner))
        trials.append(trial_of(Fold(RulePredictor(models[-1]), test, many_valued=[])))
    title = f"{n_folds}-fold cross-validation of rule sets for {printable(learner.target.name)}"
    return RuleSetsReport(trials, title, models)


def _rules_of(training: Examples, whole: RuleLearner) -> RuleModel:
    event, classes = whole.target.event, classes_in(training.labels)
    if whole.options.event is not None and (event not in classes or len(classes) == 1):
        raise DataError(
            f"Cross-validation needs at least two rows with {event!r} and two without. "
            "Add rows, or leave out --folds."
        )
    # The whole table's learner has given the same notices.
    with progress.watching(None), holding_notices():
        return RuleLearner(training, whole.options, whole.limits).rules()
