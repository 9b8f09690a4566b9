// Usage: HadoopWordCount INPUT DIRECTORY THREADS. The local runner, with a combiner.

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

public class HadoopWordCount {
  /** Splits the bytes in place, without making strings. */
  public static class Words extends Mapper<Object, Text, Text, IntWritable> {
    private final IntWritable one = new IntWritable(1);
    private final Text word = new Text();

    @Override
    protected void map(Object offset, Text line, Context out)
        throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      for (int start = 0, at = 0; at <= line.getLength(); at++) {
        if (at < line.getLength() && bytes[at] != ' ' && (bytes[at] < 9 || bytes[at] > 13)) continue;
        if (at > start) {
          word.set(bytes, start, at - start);
          out.write(word, one);
        }
        start = at + 1;
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.set("hadoop.tmp.dir", arguments[1] + "-scratch");
    settings.set("mapreduce.local.map.tasks.maximum", arguments[2]);
    settings.setInt("mapreduce.task.io.sort.mb", 400);
    settings.setInt("mapreduce.client.completion.pollinterval", 100);
    Job job = Job.getInstance(settings);
    job.setMapperClass(Words.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
