package relgraph;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A text with its entities, pairs and graphs. All but the text and the entities may be null.
 *
 * @param id by default its place in its batch, counted from 1
 * @param relations the pairs; if null, every pair within a sentence is a candidate
 */
public record Document(
    String id,
    String text,
    List<Entity> entities,
    List<Relation> relations,
    String conllu,
    String amr) {

  public Document {
    Objects.requireNonNull(text, "text");
    entities = List.copyOf(entities);
    relations = relations == null ? null : List.copyOf(relations);
  }

  public Document(String text, Entity... entities) {
    this(null, text, List.of(entities), null, null, null);
  }

  public Document withId(String id) {
    return new Document(id, text, entities, relations, conllu, amr);
  }

  public Document withRelations(Relation... relations) {
    return new Document(id, text, entities, List.of(relations), conllu, amr);
  }

  public Document withConllu(String conllu) {
    return new Document(id, text, entities, relations, conllu, amr);
  }

  public Document withAmr(String amr) {
    return new Document(id, text, entities, relations, conllu, amr);
  }

  void addTo(MemorySegment batch) {
    var document = Call.make("document_new", new Call.Contents(text));
    try (var call = new Call()) {
      if (id != null) {
        call.check("document_set_id", document, call.name(id));
      }
      var offsets = new Offsets(text);
      for (var entity : entities) {
        offsets.check(entity);
        int start = offsets.toBytes(entity.start());
        int end = offsets.toBytes(entity.end());
        call.check("document_add_entity", document, start, end, call.name(entity.type()));
      }
      if (relations != null) {
        call.check("document_clear_relations", document);
        for (var pair : relations) {
          if (pair.head() < 0 || pair.tail() < 0) {
            throw new IllegalArgumentException(pair + " has a negative index");
          }
          var label = call.name(pair.label());
          call.check("document_add_relation", document, pair.head(), pair.tail(), label);
        }
      }
      attach(call, "document_set_conllu", document, conllu);
      attach(call, "document_set_amr", document, amr);
      call.check("batch_add", batch, document);
    } finally {
      Native.run("document_free", document);
    }
  }

  private static void attach(Call call, String setter, MemorySegment document, String graphs) {
    if (graphs != null) {
      var bytes = call.contents(graphs);
      call.check(setter, document, bytes, bytes.byteSize());
    }
  }

  static Document take(MemorySegment document) {
    try {
      var text = Call.text("document_text", document);
      return new Document(
          optional("document_id", document),
          text,
          entities(document, new Offsets(text)),
          relations(document),
          optional("document_conllu", document),
          optional("document_amr", document));
    } finally {
      Native.run("document_free", document);
    }
  }

  private static List<Entity> entities(MemorySegment document, Offsets offsets) {
    var entities = new ArrayList<Entity>();
    Call.Out start = new Call.Out(), end = new Call.Out();
    for (int index = 0; index < Native.size("document_entity_count", document); index++) {
      Call.run("document_entity_span", document, index, start, end);
      var type = optional("document_entity_type", document, index);
      entities.add(new Entity(offsets.toUnits(start.size()), offsets.toUnits(end.size()), type));
    }
    return entities;
  }

  private static List<Relation> relations(MemorySegment document) {
    int count = Native.size("document_relation_count", document);
    var relations = new ArrayList<Relation>();
    Call.Out head = new Call.Out(), tail = new Call.Out();
    for (int index = 0; index < count; index++) {
      var label = optional("document_relation", document, index, head, tail);
      relations.add(new Relation(head.size(), tail.size(), label));
    }
    return count < 0 ? null : relations;
  }

  private static String optional(String call, Object... arguments) {
    var text = Call.text(call, arguments);
    return text.isEmpty() ? null : text;
  }
}
