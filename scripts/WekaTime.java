import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Prints the CPU seconds that Weka needs for a 10-fold run. Only the main thread is counted, so
 * start-up, loading the table, compilation and garbage collection are all left out.
 *
 * <p>Arguments: TABLE FOLDS_TO_RUN CLASSIFIER [OPTION...]. Fewer than ten folds are scaled up.
 */
public class WekaTime {
    public static void main(String[] args) throws Exception {
        Instances data = DataSource.read(args[0]);
        data.setClassIndex(data.numAttributes() - 1);
        data.randomize(new Random(1));
        data.stratify(10);
        int folds = Integer.parseInt(args[1]);
        Classifier learner = AbstractClassifier.forName(args[2], Arrays.copyOfRange(args, 3, args.length));
        Evaluation evaluation = new Evaluation(data);
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int fold = 0; fold < folds; fold++) {
            Classifier model = AbstractClassifier.makeCopy(learner);
            model.buildClassifier(data.trainCV(10, fold, new Random(1)));
            evaluation.evaluateModel(model, data.testCV(10, fold));
        }
        long spent = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
        System.out.println(spent / 1e9 * 10 / folds);
    }
}
