//! Pretrained models, from files that Debian's `fasttext` and others wrote.

use collabscope::embed::read_vectors;

use crate::common::{Workdir, as_finalfusion, column, fixture, toy_log};

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("coder/{name}"))).unwrap()
}

fn cosine(unit: &[f32], other: &[f32]) -> f32 {
    unit.iter().zip(other).map(|(a, b)| a * b).sum::<f32>()
        / other.iter().map(|b| b * b).sum::<f32>().sqrt()
}

#[test]
fn all_three_formats_give_the_vectors_that_fasttext_prints() {
    let dir = Workdir::new();
    dir.write("vectors.fifu", as_finalfusion(&bytes("vectors.bin")));
    let printed = String::from_utf8(bytes("printed-vectors.txt")).unwrap();
    let lines: Vec<Vec<&str>> =
        printed.lines().map(|line| line.split_whitespace().collect()).collect();
    let words: Vec<&str> = lines.iter().map(|line| line[0]).collect();
    let files = [
        (fixture("coder/vectors.bin").into(), true),
        (dir.path("vectors.fifu"), true),
        (fixture("coder/vectors.vec").into(), false),
    ];
    for (file, has_subwords) in files {
        let vectors = read_vectors(&file, &words).unwrap();
        for line in &lines {
            let expected: Vec<f32> =
                line[1..].iter().map(|number| number.parse().unwrap()).collect();
            match vectors.get(line[0]) {
                Some(vector) => {
                    assert!(cosine(&vector, &expected) > 0.999_99, "{file:?} {}", line[0])
                }
                None => assert!(
                    !has_subwords && ["voltaje", "caf\u{e9}"].contains(&line[0]),
                    "{file:?} {}",
                    line[0]
                ),
            }
        }
    }
}

#[test]
fn a_damaged_vector_file_is_refused() {
    let dir = Workdir::new();
    dir.write("log.csv", toy_log(2));
    let (bin, fifu) = (bytes("vectors.bin"), as_finalfusion(&bytes("vectors.bin")));
    let cases: [(&[u8], &str); 6] = [
        (&bin[..bin.len() / 2], "cut short"),
        (&fifu[..fifu.len() / 2], "cut short"),
        (b"999999999999 2\nhi 1 2\n", "999999999999 were expected"),
        (b"hi 1 2\nho 1\n", "row 2"),
        (b"team,player\n", "row 1"),
        (b"", "0 word vectors"),
    ];
    for (contents, message) in cases {
        dir.write("bad", contents);
        dir.refuses(
            &["train", "log.csv", "--vectors", "bad", "--out", "x.coder"],
            &["bad", message, "Download it again"],
        );
    }
}

#[test]
fn a_coder_needs_its_own_model_and_refuses_another() {
    let dir = Workdir::new();
    dir.write("log.csv", toy_log(3));
    dir.write("own.bin", bytes("vectors.bin"));
    dir.run(&["train", "log.csv", "--vectors", "own.bin", "--method", "knn", "--out", "x.coder"]);
    let annotate = ["annotate", "log.csv", "--coder", "x.coder", "--out", "out"];
    dir.run(&annotate);
    std::fs::rename(dir.path("own.bin"), dir.path("moved.bin")).unwrap();
    dir.refuses(&annotate, &["own.bin", "--vectors"]);
    dir.run(&[&annotate[..], &["--vectors", "moved.bin"]].concat());
    dir.refuses(
        &[&annotate[..], &["--vectors", &fixture("coder/vectors.vec")]].concat(),
        &["a different model"],
    );
}

#[test]
fn an_encoder_serves_a_coder() {
    let dir = Workdir::new();
    dir.write("log.csv", toy_log(3));
    for name in ["encoder", "bert", "mpnet"] {
        let encoder = fixture(&format!("coder/{name}"));
        dir.run(&["train", "log.csv", "--encoder", &encoder, "--out", "x.coder"]);
        dir.run(&ANNOTATE);
        let events = dir.records("out/events.csv");
        assert!(events.iter().all(|event| event["code"] == event["human_code"]), "{name}");
        let coder = &dir.json("out/summary.json")["settings"]["coding"]["coder"];
        assert!(coder["encoder"]["name"] == name && coder["fine_tuned"] == false);
    }
}

#[test]
fn a_coder_keeps_to_the_onnx_network_of_a_model_that_has_layers_too() {
    let dir = Workdir::new();
    let of_network = confidences(&dir, "encoder", &[]);
    for name in ["config.json", "model.safetensors"] {
        dir.write(&format!("own/{name}"), bytes(&format!("bert/{name}")));
    }
    dir.run(&ANNOTATE);
    assert_eq!(column(&dir.records("out/probabilities.csv"), "ask"), of_network);
    assert_ne!(confidences(&dir, "encoder", &[]), of_network);
    let config = String::from_utf8(bytes("bert/config.json")).unwrap();
    let unknown = config.replace("\"bert\"", "\"roberta\"");
    assert_eq!(confidences(&dir, "encoder", &[("config.json", unknown.as_bytes())]), of_network);
}

#[test]
fn a_fine_tuned_coder_codes_alike_with_any_threads_and_needs_its_encoder() {
    let (dir, bert) = (Workdir::new(), fixture("coder/bert"));
    dir.write("log.csv", toy_log(6));
    let [one, three] = ["1", "3"].map(|threads| {
        dir.run(&[
            "train",
            "log.csv",
            "--encoder",
            &bert,
            "--fine-tune",
            "--threads",
            threads,
            "--out",
            "x.coder",
        ]);
        std::fs::read(dir.path("x.coder")).unwrap()
    });
    assert!(one == three);
    let annotate = ["annotate", "log.csv", "--coder", "x.coder", "--out", "out"];
    dir.run(&annotate);
    assert!(dir.records("out/events.csv").iter().all(|event| event["code"] == event["human_code"]));
    assert_eq!(dir.json("out/summary.json")["settings"]["coding"]["coder"]["fine_tuned"], true);
    dir.refuses(
        &[&annotate[..], &["--encoder", &fixture("coder/encoder")]].concat(),
        &["model.safetensors"],
    );
}

#[test]
fn an_encoder_that_cannot_be_fine_tuned_is_refused() {
    let dir = Workdir::new();
    dir.write("log.csv", toy_log(2));
    for (folder, options, advice) in
        [("encoder", &["--fine-tune"][..], "a BERT model"), ("languages", &[], "an ONNX model")]
    {
        let encoder = fixture(&format!("coder/{folder}"));
        dir.refuses(
            &[&["train", "log.csv", "--encoder", &encoder, "--out", "x.coder"], options].concat(),
            &[advice],
        );
    }
    let changed = |name: &str, from: &str, to: &str| {
        String::from_utf8(bytes(name)).unwrap().replace(from, to).into()
    };
    for (file, contents, message) in [
        ("config.json", changed("bert/config.json", "\"bert\"", "\"mpnet\""), "it is mpnet"),
        (
            "config.json",
            changed("bert/config.json", "_heads\": 2", "_heads\": 0"),
            "do not fit together",
        ),
        (
            "config.json",
            changed("bert/config.json", "_layers\": 2", "_layers\": 3"),
            "encoder.layer.2",
        ),
        (
            "tokenizer.json",
            changed("bert/tokenizer.json", "[\"[CLS]\", ", "[\"[CLS]\", 99"),
            "do not fit together",
        ),
        (
            "model.safetensors",
            bytes("bert/model.safetensors")[..9000].to_vec(),
            "cannot be fine-tuned",
        ),
    ] {
        for name in ["config.json", "tokenizer.json", "model.safetensors"] {
            dir.write(&format!("own/{name}"), bytes(&format!("bert/{name}")));
        }
        dir.write(&format!("own/{file}"), contents);
        dir.refuses(
            &["train", "log.csv", "--encoder", "own", "--fine-tune", "--out", "x.coder"],
            &[message],
        );
    }
}

#[test]
fn a_byte_order_mark_is_a_word_anywhere_but_at_the_start() {
    let dir = Workdir::new();
    for text in ["\u{feff}2 2\nhi 1 0\n\u{feff} 0 1\n", "\u{feff} 0 1\nhi 1 0\n"] {
        dir.write("words.vec", text);
        let vectors = read_vectors(&dir.path("words.vec"), &["hi", "\u{feff}"]).unwrap();
        assert_eq!(*vectors.get("hi").unwrap(), [1.0, 0.0]);
        assert_eq!(*vectors.get("\u{feff}").unwrap(), [0.0, 1.0]);
    }
}

/// Trains on a copy of a fixture's encoder, with `more` files, and returns the confidences.
fn confidences(dir: &Workdir, fixture: &str, more: &[(&str, &[u8])]) -> Vec<String> {
    dir.write("log.csv", toy_log(3));
    for name in ["model.onnx", "tokenizer.json"] {
        dir.write(&format!("own/{name}"), bytes(&format!("{fixture}/{name}")));
    }
    more.iter().for_each(|(name, contents)| dir.write(&format!("own/{name}"), contents));
    dir.run(&["train", "log.csv", "--encoder", "own", "--out", "x.coder"]);
    dir.run(&ANNOTATE);
    column(&dir.records("out/probabilities.csv"), "ask")
}

const ANNOTATE: [&str; 6] = ["annotate", "log.csv", "--coder", "x.coder", "--out", "out"];

#[test]
fn an_encoders_pooling_is_followed_and_is_part_of_its_identity() {
    const SETTINGS: &str = "1_Pooling/config.json";
    let dir = Workdir::new();
    let unsaid = confidences(&dir, "encoder", &[]);
    let mean = confidences(&dir, "encoder", &[(SETTINGS, br#"{"pooling_mode": "mean"}"#)]);
    let first = confidences(&dir, "encoder", &[(SETTINGS, br#"{"pooling_mode_cls_token": true}"#)]);
    assert!(unsaid == mean && mean != first);
    std::fs::remove_file(dir.path(&format!("own/{SETTINGS}"))).unwrap();
    dir.refuses(&ANNOTATE, &["a different model"]);
}

/// `encoder-external` is `encoder` with its weights in a file of their own.
#[test]
fn external_weights_are_read_and_are_part_of_an_encoders_identity() {
    let dir = Workdir::new();
    let mut weights = bytes("encoder-external/model.onnx_data");
    let inside = confidences(&dir, "encoder", &[]);
    assert_eq!(confidences(&dir, "encoder-external", &[("model.onnx_data", &weights)]), inside);
    weights[0] ^= 1;
    dir.write("own/model.onnx_data", weights);
    dir.refuses(&ANNOTATE, &["a different model"]);
    std::fs::remove_file(dir.path("own/model.onnx_data")).unwrap();
    dir.refuses(&ANNOTATE, &["no model.onnx_data"]);
}

#[test]
fn a_model_with_the_tanh_form_of_gelu_is_fine_tuned_too() {
    let dir = Workdir::new();
    dir.write("log.csv", toy_log(2));
    for name in ["tokenizer.json", "model.safetensors"] {
        dir.write(&format!("own/{name}"), bytes(&format!("bert/{name}")));
    }
    let config = String::from_utf8(bytes("bert/config.json")).unwrap();
    dir.write("own/config.json", config.replace("\"gelu\"", "\"gelu_new\""));
    dir.run(&["train", "log.csv", "--encoder", "own", "--fine-tune", "--out", "x.coder"]);
}

/// The vectors that fastText prints for a model trained with `-minn 1`.
#[test]
fn one_letter_subwords_leave_out_the_ends_of_a_word() {
    let printed = String::from_utf8(bytes("printed-letter-vectors.txt")).unwrap();
    for line in printed.lines() {
        let (word, numbers) = line.split_once(' ').unwrap();
        let expected: Vec<f32> = numbers.split(' ').map(|it| it.parse().unwrap()).collect();
        let vectors = read_vectors(fixture("coder/letter-vectors.bin").as_ref(), &[word]).unwrap();
        assert!(cosine(&vectors.get(word).unwrap(), &expected) > 0.999_99, "{word}");
    }
}
