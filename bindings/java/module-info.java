/** Names the relations between entities in text. The manual is docs/java.md. */
module relgraph {
  exports relgraph;
}
