"""What the orchestrator's handlers are built from, made once."""

from services.orchestrator.access import Access
from services.orchestrator.ask_back.desk import Desk
from services.orchestrator.bank_editing import BankEditor
from services.orchestrator.draft_review import DraftReview
from services.orchestrator.drafting import Drafter
from services.orchestrator.generator import Generator
from services.orchestrator.learners import Learners
from services.orchestrator.outlines import Outlines
from services.orchestrator.passage_search import PassageSearch
from services.orchestrator.readers import Readers
from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from services.orchestrator.supply import Supply
from shared.settings import Settings
from shared.store.banks import Banks
from shared.store.connection import Store
from shared.store.courses import Courses
from shared.store.drafts import Drafts
from shared.store.texts import Texts


class Parts:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.access = Access(self.store, settings)
        self.courses, self.banks, self.learners = Courses(self.store), Banks(self.store), Learners(self.store)
        self.retriever, self.scorer = Retriever(settings), Scorer(settings)
        self.texts, self.passage_search = Texts(self.store), PassageSearch(self.retriever.peer)
        self.bank_editor = BankEditor(self.banks, self.retriever, self.scorer)
        self.readers = Readers(settings)
        drafts = Drafts(self.store)
        review = DraftReview(drafts, self.bank_editor)
        self.drafter = Drafter(drafts, self.banks, review, Generator(settings), self.readers, self.retriever)
        self.supply = Supply(self.drafter, self.texts, self.passage_search)
        self.outlines = Outlines(self.banks)
        self.desk = Desk(settings, self.store, self.learners, self.bank_editor, self.passage_search)
