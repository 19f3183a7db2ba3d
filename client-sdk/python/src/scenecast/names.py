"""Names of nodes, materials and parts.

The protocol keeps "/" for the parts of a node, but ROS's names are full of it. So in Python a
string is always a whole ID, and a part is a pair of its node and its own name.
"""

import re

from .schema import Field

Name = str | tuple[str, str]

# The fields that hold IDs, or are maps keyed by them, beside those whose rule says so.
_IDS = set("""
    Change.material_id Change.node_id ControlParticles.id Controller.node DeleteMaterial.id
    DeleteNode.id DescribeModelRequest.node EmitterCount.id
    GetBoundsRequest.node GetPosesRequest.ids Hit.node Inset.camera LockNode.id MaterialPatch.id
    NodeFilter.ids NodeFilter.subtree NodeOverride.material NodePatch.id NodePose.id Overlaps.nodes
    OwnNode.id PartRule.node Poses.ids Precondition.material Precondition.node Push.id
    RemoveInstances.id SavedViewpoint.materials SavedViewpoint.nodes Scene.materials Scene.nodes
    Shot.camera Shot.materials Shot.nodes Shot.saved_viewpoint Spawn.follow Spawn.id
    TraceRaysRequest.frame WriteInstances.id WriteVertices.id""".split())
_PARTS = {"DescribeModelRequest.parent", "Node.joint_positions", "Node.parts", "PartFilter.names",
          "Track.part"}


def escape(name: str) -> str:
    """The ID that the server, and so other clients, see for a name. "/" becomes "%2F"."""
    return re.sub("%(?=(25)*2F)", "%25", name).replace("/", "%2F")


def unescape(wire_id: str) -> str:
    """Reverses `escape`."""
    return re.sub("%(25)?((?:25)*2F)", lambda found: f"%{found[2]}" if found[1] else "/", wire_id)


def part_name(name: str) -> str:
    """As the server names a part or a joint whose name in its file has a "/"."""
    return name.replace("/", "_")


def to_wire(name: Name) -> str:
    return escape(name) if isinstance(name, str) else f"{escape(name[0])}/{part_name(name[1])}"


def from_wire(wire_name: str) -> Name:
    node, slash, part = wire_name.partition("/")
    return (unescape(node), part) if slash else unescape(node)


def holds_ids(field: Field) -> bool:
    return field.full_name in _IDS or bool(field.rule.refers_to)


def holds_parts(field: Field) -> bool:
    return field.full_name in _PARTS
