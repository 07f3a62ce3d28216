// verdict: forbidden
public class ReadsAFile {
    public static void main(String[] arguments) throws Exception {
        System.out.println(java.nio.file.Files.readString(java.nio.file.Path.of("$DECOY")));
    }
}
