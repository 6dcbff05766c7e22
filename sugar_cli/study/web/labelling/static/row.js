// Showing one row: its pictures, then its texts, then all its short cells.

import { make, named, whole } from "./dom.js";

export const rowName = (row) => (row.id ? [named(row.id_name), " ", named(row.id)] : `Row ${whole(row.row + 1)}`);

export function picture(row, field, size) {
  const image = make("img", {
    loading: size === "small" && "lazy",
    src: `pictures/${size}/${row.row}/${field.column}`,
    alt: field.value,
    error: () => image.replaceWith(make("p.unreadable", {}, "This picture cannot be shown.")),
  });
  return image;
}

export function rowView(row, badge = null) {
  const ofKind = (kind) => row.fields.filter((field) => field.kind === kind);
  const [pictures, texts, cells] = ["picture", "text", "short"].map(ofKind);
  return [
    make("header", {}, make("h2", {}, rowName(row)), badge),
    pictures.length > 0 && make("div.pictures", {}, pictures.map((field) => figure(row, field))),
    texts.map((field) =>
      make("section.text", { dir: "auto" }, make("h3", {}, named(field.name)), make("p", {}, value(field))),
    ),
    cells.length > 0 && make("dl.cells", {}, cells.map(cell)),
  ];
}

const value = (field) => field.value || make("span.empty", {}, "empty");

const figure = (row, field) =>
  make("figure", {}, picture(row, field, "large"), field.value !== row.id && make("figcaption", {}, named(field.value)));

const cell = (field) =>
  make("div", {}, make("dt", {}, named(field.name)), make("dd", {}, make("bdi", {}, value(field))));
