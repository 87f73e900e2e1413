<?php
// Runs one SQL statement with a JSON list of values, and prints its rows as JSON. The last argument names the database.
[, $statement, $values, $name] = $argv;
$database = new mysqli('localhost', 'root', '', $name, 0, getenv('WORDPRESS_SOCKET'));
$database->set_charset('utf8mb4');
$result = $database->execute_query($statement, json_decode($values));
echo json_encode($result === true ? [] : $result->fetch_all(MYSQLI_ASSOC), JSON_THROW_ON_ERROR);
