import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import relgraph.Batch;
import relgraph.Model;
import relgraph.Row;

/** See ../bindings.py. */
final class Call {
  public static void main(String[] arguments) throws IOException {
    var model = Model.open(Path.of("model"));
    var file = Batch.open(Path.of("batch.jsonl"));
    var documents = IntStream.range(0, file.size()).mapToObj(file::get).toList();

    while (System.in.read() >= 0) {
      long start = System.nanoTime();
      List<Row> rows;
      try (var batch = Batch.of(documents)) {
        rows = model.classify(batch);
      }
      long elapsed = System.nanoTime() - start;
      System.out.println(elapsed + " " + rows.stream().mapToDouble(Row::score).sum());
    }
  }
}
