//! Rules for the nodes that AMR adds to a sentence's words. They borrow a neighbour's tokens.

use super::Aligner;
use super::concepts::Class;
use super::links::{Link, Role};
use super::morphology::{self, INFLECTED};
use super::span::Span;

/// The parts of a name, a date or a quantity join up over gaps of this many tokens less one.
const PART_REACH: u32 = 2;

/// Words that a noun follows.
const NOUN_MARKERS: [&[u8]; 12] =
    [b"a", b"an", b"the", b"of", b"my", b"your", b"his", b"her", b"its", b"our", b"their", b"this"];

impl Aligner<'_> {
    /// The tokens that a node's neighbours give it, on evidence that outranks its own word
    /// elsewhere in the sentence.
    pub(super) fn implied(&self, node: u32) -> Option<Span> {
        let concept = self.concepts.get(node);
        let of_target = |role| self.span(self.links.target(node, role)?);
        match concept.class {
            Class::Name => self.run_of(self.links.targets(node, Role::Operand)),
            Class::Named => self.named(node),
            Class::Measure => self.measure(node),
            Class::Office => of_target(Role::Arg(2)).or_else(|| of_target(Role::Arg(3))),
            Class::Comparison => of_target(Role::Arg(3)),
            Class::Degree => self.inflected_degree(node),
            Class::Negation => self.negative_affix(node),
            Class::Light => {
                let noun = self.by_predicate(node, |verb, span| self.is_agent_noun(verb, span))?;
                Some(self.own_word_beside(node, noun, 1).unwrap_or(noun))
            }
            Class::Mood if concept.name != "you" => self.span(self.links.up(node)?.other),
            Class::Word if concept.name == "possible" => {
                let event = self.links.target(node, Role::Arg(1))?;
                self.span(event).filter(|span| {
                    morphology::expresses_possibility(self.sentence.word(span.last))
                        && !morphology::expresses_possibility(self.concepts.text(event))
                })
            }
            _ => None,
        }
    }

    /// The tokens that its neighbours give a node that found no word of its own.
    pub(super) fn borrowed(&self, node: u32) -> Option<Span> {
        let concept = self.concepts.get(node);
        let of_target = |role| self.span(self.links.target(node, role)?);
        match concept.class {
            Class::Light => self
                .by_predicate(node, |_, span| self.is_noun(span))
                .or_else(|| self.by_origin(node)),
            Class::Mood => self.span(self.links.up(node)?.other),
            Class::Comparison => of_target(Role::Arg(2)),
            Class::Unit => self.unit_after_number(node),
            Class::Number(1.0) => self.implicit_one(node),
            Class::Word => match concept.name {
                "multiple" => of_target(Role::Operand),
                "rate-entity" => of_target(Role::Arg(3)).or_else(|| of_target(Role::Arg(2))),
                "relative-position" => of_target(Role::Quant),
                _ => None,
            },
            _ => None,
        }
    }

    /// The run of tokens that begins with the first aligned part and takes in those beside it.
    fn run_of(&self, parts: impl Iterator<Item = u32>) -> Option<Span> {
        parts.filter_map(|part| self.span(part)).reduce(|run, part| run.extended(part, PART_REACH))
    }

    fn named(&self, node: u32) -> Option<Span> {
        let name = self.span(self.links.target(node, Role::Name)?)?;
        Some(self.own_word_beside(node, name, 3).unwrap_or(name))
    }

    /// The "city" of "the city of Bergen", and the "things" of "important things".
    fn own_word_beside(&self, node: u32, span: Span, reach: u32) -> Option<Span> {
        let free = self.choices(node, INFLECTED).filter(|word| self.blocker(node, word).is_none());
        free.map(|word| word.span).find(|word| (1..=reach).contains(&word.distance(span)))
    }

    fn measure(&self, node: u32) -> Option<Span> {
        let of_role = |role| self.links.targets(node, role);
        if self.concepts.get(node).name.ends_with("-quantity") {
            return self.quantity(node);
        }
        let parts = self.links.of(node).iter().filter(|link| {
            link.is_down && link.is_outgoing && !matches!(link.role, Role::Modifier | Role::Quant)
        });
        let run = self
            .run_of(of_role(Role::Value))
            .or_else(|| self.run_of(parts.map(|link| link.other)))?;
        let sign = self
            .choices(node, 0)
            .find(|sign| (1..=3).contains(&sign.span.first.wrapping_sub(run.last)));
        Some(sign.map_or(run, |sign| run.extended(sign.span, 3)))
    }

    /// A number with the unit after it, or else whichever of the two is aligned.
    fn quantity(&self, node: u32) -> Option<Span> {
        let amount = self.links.target(node, Role::Quant);
        let unit = self.run_of(self.links.targets(node, Role::Unit));
        let is_number = |part: &u32| matches!(self.concepts.get(*part).class, Class::Number(_));
        match amount.filter(is_number).and_then(|number| self.span(number)) {
            Some(number) => {
                let own_unit = unit.filter(|unit| unit.distance(number) <= PART_REACH);
                let unit = own_unit.or_else(|| self.unit_word_after(number));
                Some(unit.map_or(number, |unit| number.extended(unit, PART_REACH)))
            }
            None => unit.or_else(|| self.span(amount?)),
        }
    }

    /// "teacher" is `person :ARG0-of teach-01`, and "mother" a person with that role.
    fn by_predicate(&self, node: u32, is_noun: impl Fn(u32, Span) -> bool) -> Option<Span> {
        let is_predicate =
            |link: &&Link| matches!(link.role, Role::Arg(_)) && !link.is_outgoing && link.is_down;
        let spans = self.links.of(node).iter().filter(is_predicate).filter_map(|link| {
            let span = self.span(link.other)?;
            let is_office = self.concepts.get(link.other).class == Class::Office;
            let fits =
                if is_office { link.role == Role::Arg(0) } else { is_noun(link.other, span) };
            fits.then_some((!is_office, span))
        });
        spans.min_by_key(|(is_plain, _)| *is_plain).map(|(_, span)| span)
    }

    /// "Italians" are `person :mod (country ...)`.
    fn by_origin(&self, node: u32) -> Option<Span> {
        let is_origin = |link: &&Link| {
            link.is_down
                && self.concepts.get(link.other).class == Class::Named
                && matches!(link.role, Role::Modifier | Role::Other)
        };
        let mut spans =
            self.links.of(node).iter().filter(is_origin).filter_map(|link| self.span(link.other));
        spans.find(|span| morphology::is_demonym(self.sentence.word(span.last)))
    }

    fn is_agent_noun(&self, predicate: u32, span: Span) -> bool {
        let word = self.sentence.word(span.last);
        morphology::names_agent(word) && word != self.concepts.text(predicate)
    }

    fn is_noun(&self, span: Span) -> bool {
        let word = self.sentence.word(span.last);
        let before = self.sentence.word(span.first.wrapping_sub(1));
        morphology::has_noun_ending(word) || NOUN_MARKERS.contains(&before)
    }

    /// The `more` of "larger", and the `equal` of "as large".
    fn inflected_degree(&self, node: u32) -> Option<Span> {
        let up = self.links.up(node)?;
        let adjective = match self.concepts.get(up.other).class {
            Class::Comparison => self.links.target(up.other, Role::Arg(2))?,
            _ => up.other,
        };
        let span = self.span(adjective)?;
        if self.concepts.get(node).name == "equal" {
            let before = span.first.checked_sub(1)?;
            return (self.sentence.word(before) == b"as").then(|| Span::at(before));
        }
        let word = self.sentence.word(span.last);
        let is_inflected = morphology::is_comparative(word) || morphology::is_superlative(word);
        (is_inflected && word != self.concepts.text(adjective)).then_some(span)
    }

    /// The `-` of "unsafe" and "sugar-free", or of "unbreakable" on its `possible-01`.
    fn negative_affix(&self, node: u32) -> Option<Span> {
        let head = self.links.up(node)?.other;
        let span = self.span(head)?;
        let stem = match self.concepts.get(head).name {
            "possible" => self
                .links
                .target(head, Role::Arg(1))
                .filter(|&event| self.span(event) == Some(span)),
            _ => None,
        };
        let stem = self.concepts.text(stem.unwrap_or(head));
        if morphology::negates(stem, self.sentence.word(span.first)) {
            return Some(span);
        }
        let suffix = span.last + 2;
        let is_hyphenated = self.sentence.form(span.last + 1) == "-";
        (is_hyphenated && matches!(self.sentence.word(suffix), b"free" | b"less"))
            .then(|| Span::at(suffix))
    }

    /// A unit symbol right after the quantity's own number, even if the parser misread it.
    fn unit_after_number(&self, node: u32) -> Option<Span> {
        let quantity = self.links.up(node)?.other;
        let amount = self.links.target(quantity, Role::Quant)?;
        let last_operand = self.links.targets(amount, Role::Operand).last();
        self.unit_word_after(self.span(last_operand.unwrap_or(amount))?)
    }

    fn unit_word_after(&self, number: Span) -> Option<Span> {
        let pieces = self.sentence.pieces_of(number.last);
        let unit =
            (pieces.start + 1..=pieces.end).take(4).find(|&piece| self.sentence.is_unit(piece))?;
        let token = self.sentence.pieces.list()[unit].owner;
        (token <= number.last + 2).then(|| Span::at(token))
    }

    /// The 1 of "an hour", "daily" and "for years".
    fn implicit_one(&self, node: u32) -> Option<Span> {
        let quantity = self.links.up(node).filter(|link| link.role == Role::Quant)?.other;
        let unit = self.span(self.links.target(quantity, Role::Unit)?)?;
        let before = unit.first.wrapping_sub(1);
        let has_article = matches!(self.sentence.word(before), b"a" | b"an");
        Some(if has_article { Span::new(before, unit.last) } else { unit })
    }
}
