import com.yahoo.labs.samoa.instances.Instance;
import java.util.ArrayList;
import moa.classifiers.bayes.NaiveBayes;
import moa.streams.ArffFileStream;

/** Prints the microseconds that MOA takes to predict and then learn a record, in its best pass. */
public class MoaTimer {
    public static void main(String[] files) {
        for (String file : files) {
            var stream = new ArffFileStream(file, -1);
            var rows = new ArrayList<Instance>();
            while (stream.hasMoreInstances()) rows.add(stream.nextInstance().getData());
            double best = Double.MAX_VALUE, votes = 0;
            for (long began = System.nanoTime(); System.nanoTime() - began < 1.5e9; ) {
                var model = new NaiveBayes();
                model.setModelContext(stream.getHeader());
                model.prepareForUse();
                long start = System.nanoTime();
                for (Instance row : rows) {
                    for (double vote : model.getVotesForInstance(row)) votes += vote;
                    model.trainOnInstance(row);
                }
                best = Math.min(best, (System.nanoTime() - start) / 1e3 / rows.size());
            }
            // The votes are printed so that the compiler cannot leave the predictions out.
            System.out.println(best + " " + votes);
        }
    }
}
