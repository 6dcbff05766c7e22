// Finding classes by a few typed letters.

const folded = (text) => text.normalize("NFKC").toLowerCase().trim();
const loose = (text) =>
  folded(text).normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/[\s_\-/.]+/g, " ");

export const isSameName = (one, other) => folded(one) === folded(other);

/** The classes whose names have every typed word, the closest first. */
export function matching(classes, typed) {
  const text = loose(typed);
  const words = text.split(" ");
  const rank = ({ name }) => {
    const own = loose(name);
    return [
      name === typed.trim(),
      isSameName(name, typed),
      own.startsWith(text),
      words.every((word) => ` ${own}`.includes(` ${word}`)),
      words.every((word) => own.includes(word)),
    ].indexOf(true);
  };
  const ranked = classes.map((each) => [rank(each), each]).filter(([place]) => place >= 0);
  return ranked.sort(([one], [other]) => one - other).map(([, each]) => each);
}
