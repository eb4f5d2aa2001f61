import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import relgraph.Batch;
import relgraph.Document;
import relgraph.Embedder;
import relgraph.Entity;
import relgraph.Index;
import relgraph.Model;
import relgraph.Option;
import relgraph.Progress;
import relgraph.Prompter;
import relgraph.Relation;
import relgraph.Relgraph;
import relgraph.RelgraphException;

/** See ../README.md. */
final class Checks {
  private static final Path EXAMPLES = Path.of("examples.jsonl");
  private static final String PENMAN =
      """
      # ::snt Zoë pours rum
      (p / pour-01 :ARG1 (r / rum))

      # ::snt Chloé drinks tea
      (d / drink-01 :ARG1 (t / tea))
      """;

  static void run(Batch examples, Batch input) throws Exception {
    documents();
    anySpanIsItsSubstring();
    graphs(input);
    learning(examples);
    retrieval(examples, input);
    stopping(input);
    closingInMidCall(input);
    closingAmongThreads(input);
  }

  private static void expect(boolean holds) {
    if (!holds) {
      throw new AssertionError();
    }
  }

  private static void fails(Class<? extends Exception> type, String cause, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException thrown) {
      if (type.isInstance(thrown) && thrown.getMessage().contains(cause)) {
        return;
      }
      throw thrown;
    }
    throw new AssertionError("nothing was thrown");
  }

  private static void refused(String cause, String text, Entity... entities) {
    fails(IllegalArgumentException.class, cause, () -> Batch.of(new Document(text, entities)));
  }

  private static void documents() {
    var unlisted = new Document("é\0🎉", new Entity(2, 4, "É")).withId("a");
    var conllu = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n";
    var empty = new Document("Go").withId("b").withRelations().withConllu(conllu);
    var batch = Batch.of(unlisted, empty, new Document(""));
    expect(batch.get(0).equals(unlisted) && batch.get(1).equals(empty));
    fails(IndexOutOfBoundsException.class, "-1", () -> batch.get(-1));
    refused("splits a surrogate pair", "🎉", new Entity(0, 1));
    refused("is no span of 2 chars", "🎉", new Entity(0, 4));
    refused("documents[0]: there is a lone surrogate at index 1", "a\uD83C");
    var backwards = unlisted.withRelations(new Relation(0, -1));
    fails(IllegalArgumentException.class, "negative index", () -> Batch.of(backwards));
    refused("NUL", "a", new Entity(0, 1, "a\0"));

    var bad = Batch.parse("\n{\n");
    expect(bad.trim().getFirst().error().line() == 2 && bad.trim().getFirst().head() == -1);
    expect(bad.align().report().errors().size() == 1);
    fails(RelgraphException.class, "line 2", () -> bad.get(0));
    expect(Batch.open(EXAMPLES).get(0).relations().getFirst().label().equals("a_fondé"));
    expect(Batch.convert("documents", EXAMPLES).value().size() == 6);
  }

  /** The letters are the first and last of each length in UTF-8, or near them. */
  private static void anySpanIsItsSubstring() {
    int[] letters = {'a', 0x7e, 0xa1, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xfffd, 0x10000, 0x10ffff};
    var random = new Random(0);
    for (int round = 0; round < 200; round++) {
      int count = random.nextInt(2, 12), cut = random.nextInt(1, count);
      var chosen = random.ints(count, 0, letters.length).map(it -> letters[it]).toArray();
      var text = new String(chosen, 0, count);
      int start = text.offsetByCodePoints(0, random.nextInt(cut));
      int middle = text.offsetByCodePoints(0, cut);
      var document =
          new Document(text, new Entity(start, middle), new Entity(middle, text.length()))
              .withRelations(new Relation(0, 1));
      try (var batch = Batch.of(document)) {
        var row = batch.trim().getFirst();
        expect(text.substring(start, middle).equals(row.headText()));
        expect(text.substring(middle).equals(row.tailText()));
        expect(batch.get(0).entities().equals(document.entities()));
      }
    }
  }

  private static void graphs(Batch input) {
    var row = input.trim().getFirst();
    expect(row.edges() == 2 && row.path().contains("found-01"));
    var aligned = Relgraph.alignPenman(PENMAN);
    expect(aligned.value().contains("rum~e.2") && aligned.report().number("graphs") == 2);
  }

  private static void learning(Batch examples) {
    var reports = new ArrayList<Progress>();
    Option[] options = {
      Option.of("epochs", 1),
      Option.of("learning-rate", 1e-4),
      Option.of("no-types", true),
      Option.progress(reports::add)
    };
    var model = Model.train(Scenario.ENCODER, examples, examples, options);
    var last = reports.stream().filter(Progress::endsEpoch).findFirst().orElseThrow();
    expect(last.epoch() == 1 && last.done() == 6 && last.loss() > 0 && last.devF1() >= 0);
    expect(model.labels().equals(List.of("a_fondé", "né_à_🏠")));
    expect(model.describe().text("labels/0").equals("a_fondé"));
    expect(model.evaluate(examples).json().contains("macro_f1"));
    var report = Relgraph.evaluate(List.of("é", "é"), Arrays.asList("é", null));
    expect(report.number("labels/0/recall") == 50);
    var results = Relgraph.experiment(Path.of("plan.json"), Scenario.ENCODER, Path.of("runs"));
    expect(results.length("runs") == 1);
    Model.checkDestination(Scenario.MODEL);
    fails(RelgraphException.class, "examples", () -> Model.fit(Scenario.ENCODER, null, null));
  }

  private static void retrieval(Batch examples, Batch input) {
    Option[] brief = {Option.of("epochs", 1), Option.of("by", "graph")};
    Embedder.train(Scenario.ENCODER, examples, brief).save(Path.of("embedder"));
    var embedder = Embedder.trainPenman(Path.of("embedder"), PENMAN, brief);
    expect(embedder.describe().text("by").equals("graph"));
    expect(embedder.embedPenman(PENMAN).get(1).vector().length == embedder.width());

    Index.checkDestination(Scenario.INDEX);
    var index = Index.open(Scenario.INDEX);
    expect(index.size() == 6 && index.describe().number("pairs") == 6);
    var prompter = new Prompter(index);
    var row = prompter.prompt(index, input).getFirst();
    expect(row.prompt().contains("Café Lumen") && row.neighbours().getFirst().context() != null);
    expect(prompter.read("a_fondé", false).label().equals("a_fondé"));
    expect(prompter.read("", true).label() == null);
    var adding = Option.progress(_ -> index.add(examples));
    fails(IllegalStateException.class, "observer", () -> index.retrieve(input, adding));
  }

  private static void stopping(Batch input) {
    var model = Model.open(Scenario.MODEL);
    Thread.currentThread().interrupt();
    fails(RelgraphException.class, "cancelled", () -> model.classify(input));
    expect(Thread.interrupted());
    Consumer<Progress> throwing =
        _ -> {
          throw new ArithmeticException("mine");
        };
    fails(ArithmeticException.class, "mine", () -> model.classify(input, Option.progress(throwing)));
    fails(RelgraphException.class, "tpo", () -> model.classify(input, Option.of("tpo", 1)));
  }

  private static void closingInMidCall(Batch input) {
    var model = Model.open(Scenario.MODEL);
    var batch = Batch.parse(input.toJsonl());
    var expected = model.classify(input);
    var closeBoth = Option.progress(_ -> List.of(model, batch).forEach(it -> it.close()));
    expect(model.classify(batch, closeBoth).equals(expected));
    fails(IllegalStateException.class, "Model is closed", () -> model.classify(input));
    fails(IllegalStateException.class, "Batch is closed", batch::toJsonl);

    var collect = Option.progress(_ -> System.gc());
    expect(Model.open(Scenario.MODEL).classify(input, collect).equals(expected));
  }

  private static void closingAmongThreads(Batch input) throws Exception {
    var index = Index.open(Scenario.INDEX);
    var added = new CountDownLatch(4);
    Consumer<Document> addThenRetrieve =
        example -> {
          try {
            index.add(Batch.of(example));
          } finally {
            added.countDown();
          }
          while (true) {
            expect(index.retrieve(input).size() == 3);
            Thread.yield();
          }
        };
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var ends = new ArrayList<Future<?>>();
      for (int count = 0; count < 4; count++) {
        var example =
            new Document("Ann met Bob " + count, new Entity(0, 3), new Entity(8, 11))
                .withRelations(new Relation(0, 1, "met"));
        Runnable work = () -> addThenRetrieve.accept(example);
        ends.add(threads.submit(() -> fails(IllegalStateException.class, "closed", work)));
      }
      added.await();
      int size = index.size();
      index.close();
      for (var end : ends) {
        end.get();
      }
      expect(size == 10);
    }
  }
}
