"""What the API shows of a course, as plain data."""

from google.protobuf.json_format import MessageToDict

from nextq.v1 import bank_pb2, course_pb2, draft_pb2, key_pb2, learner_pb2, review_pb2, text_pb2


def view_of(client, course_id):
    def shown(method, kind, **fields):
        reply = MessageToDict(method(kind(course_id=course_id, **fields)), preserving_proto_field_name=True)
        assert "next_page_token" not in reply
        return reply

    view = {
        **shown(client.courses.GetCourse, course_pb2.GetCourseRequest),
        **shown(client.banks.ListQuestions, bank_pb2.ListQuestionsRequest),
        **shown(client.texts.ListTexts, text_pb2.ListTextsRequest),
        **shown(client.drafts.ListDrafts, draft_pb2.ListDraftsRequest),
        **shown(client.keys.ListKeys, key_pb2.ListKeysRequest),
        "training": shown(client.reviews.ListVersions, review_pb2.ListVersionsRequest),
        "passages": {},
        "logs": {},
        "queue": {},
    }
    for name in (text["name"] for text in view.get("texts", ())):
        view["passages"][name] = shown(client.texts.ListPassages, text_pb2.ListPassagesRequest, name=name)
    for learner in shown(client.learners.ListLearners, learner_pb2.ListLearnersRequest).get("learners", ()):
        name = learner["id"]
        view["logs"][name] = shown(client.learners.ListLog, learner_pb2.ListLogRequest, learner_id=name)
    for state in filter(None, review_pb2.ItemState.values()):
        listed = shown(client.reviews.ListReviewItems, review_pb2.ListReviewItemsRequest, state=state)
        # An item's priority and suggestion are worked out, and not stored.
        view["queue"] |= {
            item["id"]: _without(item, "priority", "suggestion") for item in listed.get("items", ())
        }
    return view


def as_far_as(known, view):
    """The view without the fields that the API has gained since `known` was taken."""
    if isinstance(known, dict) and isinstance(view, dict):
        return {name: as_far_as(known[name], part) for name, part in view.items() if name in known}
    if isinstance(known, list) and isinstance(view, list) and len(known) == len(view):
        return list(map(as_far_as, known, view))
    return view


def _without(item, *names):
    return {key: value for key, value in item.items() if key not in names}
