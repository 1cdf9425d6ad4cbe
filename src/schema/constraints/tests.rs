use super::*;
use crate::support::json::tests::json;

#[test]
fn a_signature_sees_through_references_and_unions() {
    let schema = json(
        r##"{"$defs":{"Mode":{"enum":["fast","safe"]},"Loop":{"anyOf":[{"$ref":"#/$defs/Loop"},{"type":"integer"}]}},
        "allOf":[{"required":["mode"]}],
        "properties":{"n":{"$ref":"#/$defs/Loop"},"mode":{"anyOf":[{"$ref":"#/$defs/Mode"},{"type":"null"}]},
            "tags":{"type":["array","null"],"items":{"type":"string"}},"x":true,
            "size":{"anyOf":[{"const":"auto"},{"type":"number"}]}}}"##,
    );
    assert_eq!(
        Constraints::of(Some(schema.view())).signature().join(" "),
        "mode=<fast|safe> [n=<integer>] [tags=<string[]>] [x=<any>] [size=<string|number>]"
    );
}

#[test]
fn a_signature_follows_ids_and_anchors() {
    let schema = json(
        r##"{"$id":"http://h/a/root","$defs":{"n":{"$id":"n","$ref":"#/$defs/x","$defs":{"x":{"type":"integer"}}},
            "x":{"type":"string"},"b":{"$dynamicAnchor":"flag","type":"boolean"}},
        "properties":{"n":{"$ref":"/a/n"},"b":{"$dynamicRef":"#flag"},"s":{"$ref":"root#/$defs/x"}}}"##,
    );
    assert_eq!(Constraints::of(Some(schema.view())).signature().join(" "), "[n=<integer>] [b=<boolean>] [s=<string>]");
}
