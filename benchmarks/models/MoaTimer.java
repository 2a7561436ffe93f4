import com.yahoo.labs.samoa.instances.Instance;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import moa.classifiers.bayes.NaiveBayes;
import moa.streams.ArffFileStream;

/** Prints the CPU microseconds that MOA takes to predict and learn a record, in its best pass. */
public class MoaTimer {
    public static void main(String[] files) {
        var threads = ManagementFactory.getThreadMXBean();
        for (String file : files) {
            var stream = new ArffFileStream(file, -1);
            var rows = new ArrayList<Instance>();
            while (stream.hasMoreInstances()) rows.add(stream.nextInstance().getData());
            double best = Double.MAX_VALUE, votes = 0;
            long began = threads.getCurrentThreadCpuTime();
            while (threads.getCurrentThreadCpuTime() - began < 1e9) {
                var model = new NaiveBayes();
                model.setModelContext(stream.getHeader());
                model.prepareForUse();
                long start = threads.getCurrentThreadCpuTime();
                for (Instance row : rows) {
                    for (double vote : model.getVotesForInstance(row)) votes += vote;
                    model.trainOnInstance(row);
                }
                long taken = threads.getCurrentThreadCpuTime() - start;
                best = Math.min(best, taken / 1e3 / rows.size());
            }
            // The votes are printed so that the compiler cannot leave the predictions out.
            System.out.println(best + " " + votes);
        }
    }
}
