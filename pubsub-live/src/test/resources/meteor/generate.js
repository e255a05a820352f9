// Makes the fixtures beside this file with Meteor's own encoder: npm install --no-save ejson@2.2.3 && node generate.js
// Each line is a name, a tab and an EJSON text.
const EJSON = require("ejson");
const write = (file, cases) => require("fs").writeFileSync(`${__dirname}/${file}`,
    Object.entries(cases).map(([name, value]) => `${name}\t${EJSON.stringify(value)}\n`).join(""));
const typed = (type, text) => ({ typeName: () => type, toJSONValue: () => text });
EJSON.addType("oid", (text) => typed("oid", text));
EJSON.addType("Decimal", (text) => typed("Decimal", text));
const oid = typed("oid", "5f1d7f3e9b1e8a3c4d5e6f70");

write("values.tsv", {
    plain: { none: null, yes: true, no: false, list: [1, [], {}, ["a"]] },
    text: { 'q"\\': "\u0000\u001f\b\f\n\r\t/é\u{1F600}" },
    numbers: { v: [0, -7, 2147483648, 9007199254740991, 0.1, -1.5, 0.000001, 1.5e-7, 1e20, 1e21, 2e23, 5e-324] },
    infinite: { v: [NaN, Infinity, -Infinity] },
    dates: { v: [new Date(1700000000123), new Date(-1)] },
    binary: { v: [new Uint8Array([0, 251, 255, 1]), new Uint8Array(0)] },
    regex: { v: /^a\.b/im },
    custom: { id: oid, price: typed("Decimal", "9.990") },
    lookAlikes: { v: [{ $date: 5 }, { $type: "oid", $value: "x" }, { $escape: { $binary: new Date(7) } }, { $InfNaN: 1 }] },
    notLookAlikes: { v: [{ $date: 5, more: 1 }, { $type: "string" }, { $oid: "x" }, { $numberLong: "1" }] },
});

write("events.tsv", {
    insert: { u: "meteor-1", e: "i", d: { _id: "Xk3fQ9pLm2ZtRw7Ab" } },
    insertWhole: { u: "meteor-1", e: "i", d: { _id: oid, text: "héllo", at: new Date(1700000000123) } },
    update: { u: "meteor-1", e: "u", f: ["text", "tags"], d: { _id: oid } },
    updateNumberId: { u: null, e: "u", f: ["n"], d: { _id: 7 } },
    remove: { u: "meteor-1", e: "r", d: { _id: "Xk3fQ9pLm2ZtRw7Ab" } },
    syntheticInsert: { e: "i", s: true, d: { _id: "draft", text: "typing" } },
    syntheticUpdate: { e: "u", s: true, d: { _id: oid }, m: { $addToSet: { typing: "ada" } }, mt: ["typing"] },
    syntheticRemove: { e: "r", s: true, d: { _id: "draft" } },
});
