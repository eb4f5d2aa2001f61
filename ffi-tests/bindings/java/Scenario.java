import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import relgraph.Batch;
import relgraph.Document;
import relgraph.Embedder;
import relgraph.Entity;
import relgraph.Index;
import relgraph.Model;
import relgraph.Option;
import relgraph.Relation;
import relgraph.Relgraph;
import relgraph.RelgraphException;

/** See ../README.md. */
final class Scenario {
  static final Path ENCODER = Path.of("encoder");
  static final Path MODEL = Path.of("modèle");
  static final Path INDEX = Path.of("índice");

  public static void main(String[] arguments) throws Exception {
    System.out.println("relgraph " + Relgraph.version());
    try (var examples = readSentences(true);
        var input = readSentences(false)) {
      classify(examples, input);
      align(input);
      retrieve(examples, input);
      try {
        Model.open(Path.of("égaré 🚫"));
      } catch (RelgraphException error) {
        if (error.code() == RelgraphException.Code.MODEL) {
          System.out.println("error: " + error.getMessage());
        }
      }
      Checks.run(examples, input);
    }
  }

  private static Batch readSentences(boolean labelled) throws IOException {
    var documents = new ArrayList<Document>();
    for (var line : Files.readAllLines(Path.of("sentences.tsv"))) {
      var cells = line.split("\t", -1);
      String text = cells[1], label = cells[4], amr = cells[5];
      if (label.isEmpty() != labelled) {
        documents.add(
            new Document(text, entity(text, cells[2], "PERSON"), entity(text, cells[3], null))
                .withId(cells[0])
                .withRelations(labelled ? new Relation(0, 1, label) : new Relation(0, 1))
                .withAmr(amr.isEmpty() ? null : amr));
      }
    }
    return Batch.of(documents);
  }

  private static Entity entity(String text, String words, String type) {
    return new Entity(text.indexOf(words), text.indexOf(words) + words.length(), type);
  }

  private static void classify(Batch examples, Batch input) {
    try (var fitted = Model.fit(ENCODER, examples, null)) {
      fitted.save(MODEL);
    }
    try (var model = Model.open(MODEL)) {
      for (var row : model.classify(input, Option.of("top", 2))) {
        System.out.print(row.json());
        print(row.document(), row.id(), row.head(), row.tail());
        print(row.headText(), row.tailText(), row.label(), row.score());
        row.top().forEach(it -> print(it.label(), it.score()));
        row.notes().forEach(Scenario::print);
        System.out.println();
      }
    }
  }

  private static void align(Batch input) {
    try (var aligned = input.align().value()) {
      System.out.print(aligned.toJsonl());
      for (int index = 0; index < aligned.size(); index++) {
        var document = aligned.get(index);
        for (var entity : document.entities()) {
          System.out.println(document.text().substring(entity.start(), entity.end()));
        }
      }
    }
  }

  private static void retrieve(Batch examples, Batch input) {
    try (var embedder = Embedder.open(ENCODER);
        var index = Index.of(embedder)) {
      for (var row : embedder.embed(input)) {
        System.out.print(row.id());
        for (float number : row.vector()) {
          print(number);
        }
        System.out.println();
      }
      index.add(examples);
      index.save(INDEX);
    }
    try (var index = Index.open(INDEX)) {
      for (var row : index.retrieve(input, Option.of("k", 3))) {
        System.out.print(row.json());
        print(row.label());
        row.neighbours().forEach(it -> print(it.id(), it.label(), it.score()));
        System.out.println();
      }
    }
  }

  private static void print(Object... cells) {
    for (var cell : cells) {
      System.out.print("\t" + cell);
    }
  }
}
