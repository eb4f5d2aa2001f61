// Uses relgraph and another Rust static library, neighbour.rs, in one program.

#include "check.h"

size_t neighbour_digits(uint32_t number);

int main(void) {
  relgraph_model *model = fit_sample(option("shots", "1"));
  CHECK(neighbour_digits(2024) == 4);
  CHECK(relgraph_results_count(classify(model, open_batch(UNLABELLED))) == 11);
}
