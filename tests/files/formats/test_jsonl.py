def test_json_keys_may_come_late_and_in_any_order(read, small_blocks):
    lines = ['{"a": 1, "b": true}'] * 5000 + ['{"code": "007", "a": 9007199254740993}']
    table = read("\n".join(lines), "t.jsonl")
    assert [values[-1] for values in table.values()] == [2**53 + 1, None, "007"]
    assert [values[0] for values in table.values()] == [1, True, None]
