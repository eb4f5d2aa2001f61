package relgraph;

/**
 * How far a call has come.
 *
 * @param done pairs when learning, runs in an experiment, else documents
 * @param total what {@code done} will reach, or 0 if that is not known
 * @param epoch of gradient training, counted from 1
 * @param endsEpoch whether this report is the epoch's last
 * @param loss the mean loss of this epoch so far, or NaN
 * @param devF1 macro-F1 on the dev examples at the end of an epoch, or NaN
 */
public record Progress(
    long done, long total, long epoch, boolean endsEpoch, float loss, float devF1) {}
